#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>

#include "tablespace/format/partition_map.h"
#include "tablespace/rest/query_call.h"

namespace colonnade::tablespace {

// Each is thread-safe, and has opened every partition.
std::unique_ptr<QueryTarget> OpenColonnade(const std::filesystem::path& tablespace);
// It keeps statements that have parameters prepared.
std::unique_ptr<QueryTarget> OpenSqlite(const std::filesystem::path& store, const PartitionMap& map,
                                        bool mapped);

// Writes the files of `input` as a SQLite file for each partition, clustered by page, date and
// hour. It sorts all the rows in memory first, so that SQLite only appends.
void GenerateSqlite(const std::filesystem::path& input, const PartitionMap& map,
                    const std::filesystem::path& store, size_t threads);

}  // namespace colonnade::tablespace
