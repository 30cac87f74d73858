#pragma once

#include <string>
#include <string_view>

#include "base/error.h"

namespace colonnade::hbase {

// Clients tell failures apart by the name of a Java class in the message.
class NamedFault : public Error {
 public:
  // `name` lies within org.apache.hadoop.hbase.
  NamedFault(ErrorCode code, std::string_view name, std::string_view detail)
      : Error(code, fmt::format("org.apache.hadoop.hbase.{}: {}", name, detail)) {}
};

// What HBase reports as an illegal argument, in the methods that can.
class BadArgument : public Error {
 public:
  explicit BadArgument(const std::string& message) : Error(ErrorCode::kInvalid, message) {}
};

// The error's message, after the name of the class that HBase would have thrown.
std::string JavaMessage(const Error& error);

bool IsBadArgument(const Error& error);

// Throws one of the exceptions that a Thrift method declares.
template <typename Exception>
[[noreturn]] void Raise(const std::string& message) {
  Exception exception;
  exception.message = message;
  throw Exception(exception);
}

}  // namespace colonnade::hbase
