#pragma once

// A split is a range of a mapped table's row keys at one snapshot, as a text that any session on
// any node can use. It is read from the cells, so no node needs the whole table.

#include <chrono>
#include <cstddef>
#include <memory>
#include <string_view>

#include "streams/streamed_table.h"
#include "streams/wide_read.h"
#include "tables/warehouse.h"

namespace colonnade {

// While it is not empty, the session reads only that split.
inline constexpr std::string_view kSplitSetting = "colonnade.split";

struct SplitRequest {
  std::shared_ptr<const SqlTable> table;
  size_t count = 1;
  std::chrono::seconds lifetime;
};

// What `splits(...)` scans: a table of one column that stands for the request.
std::shared_ptr<const SqlTable> SplitListing(SplitRequest request);
// Returns nullptr for any other table.
const SplitRequest* RequestOf(const std::shared_ptr<const SqlTable>& table);

// Lends a snapshot, and lists up to `count` splits in key order. A table that is not mapped has
// one, which is empty.
StreamedTable ListSplits(const SplitRequest& request, Warehouse& warehouse);

// The rows of `table` in a split. `read` lacks its table and snapshot. Throws kInvalid if the split
// is not of this database or has expired, and kConflict unless it is of this table as it is now.
StreamedTable SplitRows(std::string_view split, const SqlTable& table, WideRead read,
                        Warehouse& warehouse);

}  // namespace colonnade
