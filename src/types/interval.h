#pragma once

// Single intervals: a count of months, or of nanoseconds.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "types/type.h"

namespace colonnade {

// These return nothing unless the months, or the whole days, fit in 32 bits.
std::optional<int64_t> ValidMonths(Int128 months);
std::optional<Int128> ValidDuration(Int128 nanos);

// `1-2` or `-1-2`: years and months.
std::optional<int64_t> ParseMonths(std::string_view text);
// `1 2:03:04.5` or its negative: days, hours, minutes and seconds.
std::optional<Int128> ParseDuration(std::string_view text);

void AppendMonths(std::string& out, int64_t months);
// `1 02:03:04.500000000`
void AppendDuration(std::string& out, Int128 nanos);

}  // namespace colonnade
