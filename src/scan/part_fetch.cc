#include "scan/part_fetch.h"

#include <algorithm>
#include <array>

#include "scan/part_filter.h"

namespace colonnade {

bool PartFetch::Next() {
  if (!found_) {
    left_ = found_.emplace(candidates_.Rows());
    if (source_.counters) source_.counters->rows_read += left_.size();
  }
  rows_ = {};
  while (rows_.empty() && !left_.empty()) {
    rows_ = left_.first(std::min(left_.size(), kBatchRows));
    left_ = left_.subspan(rows_.size());
    if (const ExprPtr& test = candidates_.untested()) {
      std::array<uint8_t, kBatchRows> flags;
      TrueFlags(Evaluate(*test, Fetch(ColumnsOf(*test))), flags.data());
      Keep(flags.data());
    }
  }
  return !rows_.empty();
}

void PartFetch::Keep(const uint8_t* flags) {
  size_t kept = 0;
  for (size_t i = 0; i < rows_.size(); ++i) {
    rows_[kept] = rows_[i];
    kept += flags[i];
  }
  rows_ = rows_.first(kept);
}

Batch PartFetch::Fetch(std::span<const ColumnId> wanted) {
  Batch batch{std::vector<Vector>(shared_.size()), rows_.size()};
  for (const ColumnId id : wanted) batch.columns[id] = FetchColumn(id);
  return batch;
}

Vector PartFetch::FetchColumn(ColumnId id) {
  const Type& type = source_.table->types[id];
  const PartColumns part(*source_.table, candidates_.part());
  if (const Column* stored = part.stored(id)) return stored->Take(rows_, type);
  if (part.coded(id)) {
    if (shared_[id].size() < rows_.size()) {
      shared_[id] = Vector::Repeat(type, part.partition_value(id),
                                   std::min(rows_.size() + left_.size(), kBatchRows));
    }
    return shared_[id].Slice(0, rows_.size());
  }
  Vector ids(type, rows_.size());
  std::ranges::transform(rows_, ids.mutable_values<int64_t>(),
                         [&](uint32_t row) { return part.part().first_row_id + row; });
  return ids;
}

}  // namespace colonnade
