#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>

#include "hbase_rules/families.h"
#include "hbase_shell/command.h"

namespace colonnade::hbase {

inline constexpr int64_t kMaxInt = std::numeric_limits<int32_t>::max();
inline constexpr int64_t kMaxLong = std::numeric_limits<int64_t>::max();

// These throw kInvalid, calling the argument `what`, if it is of another kind.
const std::string& TextOf(const Argument& argument, std::string_view what);
// The number may be quoted.
int64_t IntegerOf(const Argument& argument, std::string_view what, int64_t min, int64_t max);
int64_t MillisOf(const Argument& argument);
bool BooleanOf(const Argument& argument, std::string_view what);

// An array's items, or else the argument alone.
std::span<const Argument> ItemsOf(const Argument& argument);

// The value of `key` in a hash, or nullptr. Of two, the later counts.
const Argument* Find(const Argument& hash, std::string_view key);

// Throws unless `argument` is a hash whose keys are all among the space-separated `known`.
void RequireOptions(const Argument& argument, std::string_view known);

}  // namespace colonnade::hbase
