#pragma once

#include <memory>
#include <optional>

#include "hiveserver2/sessions.h"
#include "service/service.h"

namespace apache::thrift {
class TProcessor;
}  // namespace apache::thrift

namespace colonnade::hive {

struct Caller {
  const net::Connection& connection;
  // Without SASL or HTTP there is none until a session is opened.
  std::optional<Access> login;
  bool over_http = false;
};

// Answers the calls of one connection. The arguments must outlive it.
std::unique_ptr<apache::thrift::TProcessor> MakeProcessor(Service& service, Sessions& sessions,
                                                          const Caller& caller);

}  // namespace colonnade::hive
