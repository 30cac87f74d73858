#pragma once

#include <span>
#include <string>
#include <string_view>

#include "tables/sql_table.h"
#include "types/vector.h"

namespace colonnade {

// How Hive spells a partition value that is NULL.
inline constexpr std::string_view kNullPartition = "__HIVE_DEFAULT_PARTITION__";

// As SHOW PARTITIONS prints it, and as its folder is called: `day=2024-01-31/hour=23`.
std::string PartitionName(const SqlTable& table, std::span<const Value> partition);

}  // namespace colonnade
