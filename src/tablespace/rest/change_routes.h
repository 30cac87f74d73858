#pragma once

#include <string>

#include "service/log.h"
#include "service/router.h"
#include "tablespace/rest/deployments.h"
#include "tablespace/rest/options.h"
#include "tablespace/rest/status_routes.h"

namespace colonnade::tablespace {

// The requests that deploy, switch and remove versions. Thread-safe.
class ChangeRoutes {
 public:
  // The arguments must outlive this.
  ChangeRoutes(Tablespaces& tablespaces, Deployments& deployments, const StatusRoutes& status,
               const Log& log, const RestOptions& options)
      : tablespaces_(tablespaces),
        deployments_(deployments),
        status_(status),
        log_(log),
        options_(options) {}

  // These return the JSON of the reply.
  std::string Deploy(const HttpCall& call);
  std::string Rollback(const HttpCall& call);
  std::string Prune(const HttpCall& call);
  std::string Drop(const HttpCall& call);
  // Sends its own, which may be JSONP.
  void CancelDeployment(const HttpCall& call);

 private:
  Tablespaces& tablespaces_;
  Deployments& deployments_;
  const StatusRoutes& status_;
  const Log& log_;
  const RestOptions& options_;
};

}  // namespace colonnade::tablespace
