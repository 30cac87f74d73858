#pragma once

#include <memory>

#include "colonnade/mutation.h"
#include "net/connection.h"
#include "service/service.h"

namespace colonnade {

namespace hbase {
struct Shared;
}  // namespace hbase

// Stands in for HBase's three gateways. Thread-safe. Each Serve is as service.h describes.
class HbaseGateway {
 public:
  // `durability` is that of a write whose client does not ask for another.
  HbaseGateway(Service& service, Durability durability);
  ~HbaseGateway();

  void ServeThrift1(net::Connection& connection);
  void ServeThrift2(net::Connection& connection);
  void ServeRest(net::Connection& connection);

 private:
  std::unique_ptr<hbase::Shared> shared_;
};

}  // namespace colonnade
