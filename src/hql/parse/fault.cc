#include "hql/parse/fault.h"

#include <array>
#include <string_view>

namespace colonnade::hql {
namespace {

struct FaultClass {
  std::string_view name;
  ErrorCode code;
};

// In the order of Fault.
constexpr std::array<FaultClass, 9> kClasses = {{
    {"HYPERTABLE HQL parse error", ErrorCode::kInvalid},
    {"HQL bad command", ErrorCode::kInvalid},
    {"HYPERTABLE bad schema", ErrorCode::kInvalid},
    {"HYPERTABLE bad key", ErrorCode::kInvalid},
    {"HYPERTABLE bad scan specification", ErrorCode::kInvalid},
    {"HYPERTABLE table does not exist", ErrorCode::kNotFound},
    {"HYPERTABLE name already in use", ErrorCode::kAlreadyExists},
    {"HYPERTABLE namespace does not exist", ErrorCode::kNotFound},
    {"HYPERTABLE namespace exists", ErrorCode::kAlreadyExists},
}};

const FaultClass& ClassOf(Fault fault) { return kClasses[static_cast<size_t>(fault)]; }

}  // namespace

HqlError::HqlError(Fault fault, const std::string& message)
    : Error(ClassOf(fault).code, message), fault_(fault) {}

std::string DescribeError(const Error& error) {
  const auto* classified = dynamic_cast<const HqlError*>(&error);
  const Fault fault = classified != nullptr ? classified->fault() : Fault::kBadCommand;
  return fmt::format("Error: {} - {}", error.what(), ClassOf(fault).name);
}

}  // namespace colonnade::hql
