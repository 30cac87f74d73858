#include "hbase_gateway/core/faults.h"

namespace colonnade::hbase {

std::string JavaMessage(const Error& error) {
  if (dynamic_cast<const NamedFault*>(&error) != nullptr) return error.what();
  if (dynamic_cast<const BadArgument*>(&error) != nullptr) {
    return fmt::format("java.lang.IllegalArgumentException: {}", error.what());
  }
  std::string_view name = "DoNotRetryIOException";
  // Tables and namespaces are looked for first, and named if they are missing.
  if (error.code() == ErrorCode::kNotFound) name = "regionserver.NoSuchColumnFamilyException";
  if (error.code() == ErrorCode::kDenied) name = "security.AccessDeniedException";
  return NamedFault(error.code(), name, error.what()).what();
}

bool IsBadArgument(const Error& error) {
  return dynamic_cast<const BadArgument*>(&error) != nullptr;
}

}  // namespace colonnade::hbase
