#pragma once

#include <memory>
#include <string>

#include "service/router.h"
#include "tablespace/rest/options.h"

namespace colonnade::tablespace {

class Tablespaces;

// Splout's REST API, over the tablespaces of a server's database.
class RestApi {
 public:
  // Adds the routes. The first two must outlive this, and this the last request.
  RestApi(Service& service, Tablespaces& tablespaces, Router& router, const RestOptions& options);
  ~RestApi();

  // In a cluster, lists this node as answering at `http[s]://HOST:PORT`.
  void Join(const std::string& address);

 private:
  class Endpoints;

  std::unique_ptr<Endpoints> endpoints_;
};

}  // namespace colonnade::tablespace
