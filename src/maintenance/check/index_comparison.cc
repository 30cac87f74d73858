#include "maintenance/check/index_comparison.h"

#include "base/checksum.h"
#include "cells/index.h"

namespace colonnade::maintenance {
namespace {

TableSchema WithoutMinVersions(TableSchema schema) {
  for (FamilySchema& family : schema.families) family.min_versions = 0;
  return schema;
}

uint64_t HashEntry(std::string_view key, std::string_view value) {
  return XXH3_64bits_withSeed(key.data(), key.size(), Checksum(value));
}

}  // namespace

IndexComparison::IndexComparison(const TableState& table, const Snapshot& snapshot)
    : table_(table),
      sparing_none_(table.store, table.resources, WithoutMinVersions(table.schema),
                    table.dictionary),
      snapshot_(snapshot) {}

void IndexComparison::Wanted::Put(SpaceId space, std::string_view key, std::string_view value) {
  const Snapshot& snapshot = comparison_.snapshot_;
  const TableState& table = comparison_.table_;
  if (!IsIndexEntryExpired(comparison_.sparing_none_, value, snapshot.now())) {
    digest_.Add(HashEntry(key, value));
  } else if (!IsIndexEntryExpired(table, value, snapshot.now()) &&
             table.store.Get(space, key, &snapshot) != value) {
    ++comparison_.other_faults_;
  }
}

void IndexComparison::AddStored(KeyValueStream& entries) {
  SetDigest digest;
  while (const KeyValue* entry = entries.Next()) {
    // No lookup reaches the entries of a family that has no index.
    const size_t family = entry->key.empty() ? 0 : static_cast<uint8_t>(entry->key.front());
    if (family >= table_.families.size() || !table_.families[family].indexed()) continue;
    try {
      if (IsIndexEntryExpired(sparing_none_, entry->value, snapshot_.now())) continue;
      digest.Add(HashEntry(entry->key, entry->value));
    } catch (const Error&) {
      ++other_faults_;
    }
  }
  stored_.Merge(digest);
}

std::optional<std::string> IndexComparison::Difference() const {
  if (other_faults_ > 0) {
    return fmt::format("Entries that are missing or cannot be read: {}", other_faults_.load());
  }
  if (wanted_ == stored_) return std::nullopt;
  return fmt::format("Its {} entries differ from the {} that the cells call for", stored_.items,
                     wanted_.items);
}

}  // namespace colonnade::maintenance
