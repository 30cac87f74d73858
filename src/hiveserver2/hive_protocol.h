#pragma once

#include <memory>

#include "service/service.h"

namespace colonnade {

namespace hive {
class Sessions;
}  // namespace hive

// Stands in for HiveServer2: SASL PLAIN, NOSASL and HTTP, told apart by their first byte.
// Thread-safe.
class HiveProtocol {
 public:
  explicit HiveProtocol(Service& service);
  ~HiveProtocol();

  void Serve(net::Connection& connection);

 private:
  Service& service_;
  std::unique_ptr<hive::Sessions> sessions_;
};

}  // namespace colonnade
