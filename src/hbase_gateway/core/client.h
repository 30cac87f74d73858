#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "hbase_gateway/core/admin.h"
#include "hbase_gateway/core/client_table.h"
#include "hbase_gateway/core/faults.h"
#include "hbase_gateway/core/scanners.h"
#include "service/service.h"

namespace colonnade::hbase {

// What all connections to the three gateways share.
struct Shared {
  Shared(Service& service, Durability durability)
      : service(service), durability(durability), scanners(service.limits().scanners) {}

  Service& service;
  const Durability durability;
  Scanners scanners;
};

// One connection's way to the database, whatever its protocol. Not thread-safe.
class Client {
 public:
  // It has no rights until ActAs. `protocol` must be a literal.
  Client(Shared& shared, std::string_view protocol);

  void ActAs(Access access) { access_ = std::move(access); }

  Service& service() const { return shared_.service; }
  Admin admin() const { return {warehouse_, access_}; }
  // That of a write whose client does not ask for another.
  Durability durability() const { return shared_.durability; }

  // Runs `call`, and records it in the server's metrics. `method` must be a literal.
  void Measure(const char* method, absl::FunctionRef<void()> call);

  // The same for a Thrift method, which may declare `IllegalArgument` as well as `IoError`.
  template <typename IoError, typename IllegalArgument>
  void Answer(const char* method, absl::FunctionRef<void()> call, bool declares_illegal_argument) {
    try {
      Measure(method, call);
    } catch (const Error& error) {
      if (declares_illegal_argument && IsBadArgument(error)) Raise<IllegalArgument>(error.what());
      Raise<IoError>(JavaMessage(error));
    }
  }

  // The enabled table that is now called `[namespace:]name`.
  ClientTable Open(std::string_view label, Right right);

  Reply NewReply(Reply::Visit visit) const {
    return {service().limits().message_bytes, std::move(visit)};
  }

  std::shared_ptr<Scan> StartScan(std::string_view label,
                                  absl::FunctionRef<ScanRequest(const ClientTable&)> request);
  // A scan with a filter may search for long, so meanwhile it is listed and can be killed.
  void Read(Scan& scan, const Page& page, Reply::Visit visit);

  // As in Scanners.
  int32_t AddScanner(std::shared_ptr<Scan> scan);
  std::shared_ptr<Scan> FindScanner(int32_t id);
  void CloseScanner(int32_t id);

 private:
  struct Found {
    TableName name;
    std::weak_ptr<WideTable> wide;  // An idle connection must not keep a dropped table.
  };

  Shared& shared_;
  Warehouse& warehouse_;
  const std::string_view protocol_;
  Access access_{.grants = {}};
  absl::flat_hash_map<const void*, Metrics::Requests*> requests_;
  uint64_t catalog_version_ = 0;
  absl::flat_hash_map<std::string, Found> tables_;  // By label, as of that version.
};

}  // namespace colonnade::hbase
