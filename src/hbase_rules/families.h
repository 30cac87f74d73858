#pragma once

// Column families, with their options as HBase spells them.

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "cells/schema.h"

namespace colonnade::hbase {

// As VERSIONS it means all, and as a TTL forever.
inline constexpr int32_t kUnlimited = std::numeric_limits<int32_t>::max();

// These tune HBase's storage and change no result. They are kept only to be shown again.
inline constexpr std::string_view kFamilyHints =
    "BLOCKCACHE BLOCKSIZE BLOOMFILTER CACHE_BLOOMS_ON_WRITE CACHE_DATA_ON_WRITE "
    "CACHE_INDEX_ON_WRITE COMPRESSION COMPRESSION_COMPACT DATA_BLOCK_ENCODING DFS_REPLICATION "
    "EVICT_BLOCKS_ON_CLOSE INDEX_BLOCK_ENCODING IN_MEMORY IN_MEMORY_COMPACTION IS_MOB "
    "MOB_THRESHOLD PREFETCH_BLOCKS_ON_OPEN REPLICATION_SCOPE STORAGE_POLICY";

bool IsAmong(std::string_view word, std::string_view space_separated);

// Throws kInvalid for a new name that HBase does not allow.
FamilySchema& FindOrAddFamily(const std::string& name, TableSchema& schema);
// Throws kInvalid if all are dropped.
void RequireAFamily(const TableSchema& schema);
// Those that are not dropped, by name.
std::vector<FamilySchema> LiveFamilies(const TableSchema& schema);

// Returns whether `key` is an option of families. Throws kInvalid for a bad value.
bool SetFamilyOption(const std::string& key, std::string_view value, FamilySchema& family);
// Gives every option that HBase knows its default.
void ResetFamilyOptions(FamilySchema& family);
// The options that change results, the hints that were set, and the defaults of the usual hints.
OptionMap FamilyOptionsOf(const FamilySchema& family);

int32_t VersionsOf(const FamilySchema& family);
int32_t TtlSecondsOf(const FamilySchema& family);

}  // namespace colonnade::hbase
