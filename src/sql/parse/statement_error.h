#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "base/error.h"

namespace colonnade {

// An error at one byte of a statement. The session turns the offset into a line and a column.
class StatementError : public Error {
 public:
  // The faults that Hive's clients tell apart.
  enum class Fault : uint8_t { kOther, kSyntax, kNoDatabase, kNoTable, kNoColumn };

  // `name` is the missing one, as it was written: `t` or `db.t`.
  StatementError(size_t offset, ErrorCode code, const std::string& message,
                 Fault fault = Fault::kOther, std::string name = {})
      : Error(code, message), offset_(offset), fault_(fault), name_(std::move(name)) {}

  size_t offset() const { return offset_; }
  Fault fault() const { return fault_; }
  const std::string& name() const { return name_; }

 private:
  size_t offset_;
  Fault fault_;
  std::string name_;
};

template <typename... Args>
[[noreturn]] void FailAt(size_t offset, ErrorCode code, fmt::format_string<Args...> format,
                         Args&&... args) {
  throw StatementError(offset, code, fmt::format(format, std::forward<Args>(args)...));
}

[[noreturn]] inline void FailUnsupported(size_t offset, std::string_view feature) {
  FailAt(offset, ErrorCode::kUnsupported, "{} is not supported yet", feature);
}

// Calls `work`, and places at `offset` any error that has no place yet.
template <typename Work>
decltype(auto) At(size_t offset, Work&& work) {
  try {
    return std::forward<Work>(work)();
  } catch (const StatementError&) {
    throw;
  } catch (const Error& error) {
    throw StatementError(offset, error.code(), error.what());
  }
}

}  // namespace colonnade
