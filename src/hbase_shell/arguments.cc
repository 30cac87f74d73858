#include "hbase_shell/arguments.h"

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "base/error.h"

namespace colonnade::hbase {

const std::string& TextOf(const Argument& argument, std::string_view what) {
  if (argument.kind != Argument::Kind::kScalar && argument.kind != Argument::Kind::kTable) {
    Fail(ErrorCode::kInvalid, "{} must be a string or a number", what);
  }
  return argument.text;
}

int64_t IntegerOf(const Argument& argument, std::string_view what, int64_t min, int64_t max) {
  int64_t value = 0;
  if (!absl::SimpleAtoi(argument.text, &value) || value < min || value > max) {
    Fail(ErrorCode::kInvalid, "{} must be a whole number from {} to {}", what, min, max);
  }
  return value;
}

int64_t MillisOf(const Argument& argument) {
  return IntegerOf(argument, "A timestamp", -kNow, kNow);
}

bool BooleanOf(const Argument& argument, std::string_view what) {
  if (absl::EqualsIgnoreCase(argument.text, "true")) return true;
  if (absl::EqualsIgnoreCase(argument.text, "false")) return false;
  Fail(ErrorCode::kInvalid, "{} must be true or false", what);
}

std::span<const Argument> ItemsOf(const Argument& argument) {
  if (argument.kind == Argument::Kind::kArray) return argument.items;
  return {&argument, 1};
}

const Argument* Find(const Argument& hash, std::string_view key) {
  for (size_t i = hash.keys.size(); i-- > 0;) {
    if (hash.keys[i] != key) continue;
    return hash.items[i].kind == Argument::Kind::kNil ? nullptr : &hash.items[i];
  }
  return nullptr;
}

void RequireOptions(const Argument& argument, std::string_view known) {
  if (!argument.is_hash()) Fail(ErrorCode::kInvalid, "Expected options, written {{KEY => value}}");
  for (const std::string& key : argument.keys) {
    if (!IsAmong(key, known)) {
      Fail(ErrorCode::kUnsupported, "The option {} is not supported here. These are: {}", key,
           absl::StrReplaceAll(known, {{" ", ", "}}));
    }
  }
}

}  // namespace colonnade::hbase
