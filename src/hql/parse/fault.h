#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "base/error.h"

namespace colonnade::hql {

// The class that HQL prints after an error's message.
enum class Fault : uint8_t {
  kParse,
  kBadCommand,
  kBadSchema,
  kBadKey,
  kBadScan,
  kNoTable,
  kTableExists,
  kNoNamespace,
  kNamespaceExists,
};

class HqlError : public Error {
 public:
  HqlError(Fault fault, const std::string& message);

  Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

template <typename... Args>
[[noreturn]] void Refuse(Fault fault, fmt::format_string<Args...> format, Args&&... args) {
  throw HqlError(fault, fmt::format(format, std::forward<Args>(args)...));
}

// "Error: message - class", for an HqlError or any other.
std::string DescribeError(const Error& error);

}  // namespace colonnade::hql
