#pragma once

#include <string_view>

namespace colonnade {

inline constexpr std::string_view kHbaseScheme = "hbase://";

}  // namespace colonnade
