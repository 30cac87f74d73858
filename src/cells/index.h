// A table's indexes share one space. Each version that is stored and not deleted has an entry in
// each index of its family, written in the same commit as the version:
//
//   key      family id: 1 byte, IndexLookup::Index: 1 byte, escaped text, sized row key,
//            the version's time: 8 bytes, its qualifier unless that is the text
//   value    family id: 1 byte, the time again, varint TTL in ms
//
// The text is the first 128 bytes of the value or of the qualifier. The entry alone usually shows
// whether its version has expired, so a lookup seldom reads a row.

#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "cells/read.h"
#include "cells/row_format.h"
#include "cells/table_state.h"

namespace colonnade {

// Sends the changes that versions make to their family's indexes, if it has any, in no key order.
class IndexWriter {
 public:
  IndexWriter(const TableState& table, WriteSink& sink) : table_(table), sink_(sink) {}

  void Add(std::string_view row, const Entry& version) { Write(row, version, true); }
  void Remove(std::string_view row, const Entry& version) { Write(row, version, false); }
  // Removes all that is stored of a family's indexes.
  void Clear(uint32_t family);

 private:
  void Write(std::string_view row, const Entry& version, bool present);

  const TableState& table_;
  WriteSink& sink_;
  std::string key_;
  std::string value_;
};

// Whether an entry's value shows that its version has expired by `now`.
bool IsIndexEntryExpired(const TableState& table, std::string_view value, int64_t now);

// As in WideTable.
std::unique_ptr<KeyCursor> FindIndexedRows(const TableStates& states,
                                           std::span<const IndexLookup> lookups,
                                           const KeyRange& range,
                                           std::shared_ptr<const Snapshot> snapshot);

}  // namespace colonnade
