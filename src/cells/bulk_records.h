// What a bulk statement sorts. A record's payload starts with the varint number of its batch.
//
//   row     a byte that says whether an 8-byte timestamp follows, then for each of the statement's
//           columns a varint (0 to leave it, 1 to delete it, or 2 plus the value's length) and
//           value
//   cells   varint count, then for each cell a byte (op | has timestamp << 3 | unlisted << 4),
//           its column (varint id, or varint family and sized qualifier), [timestamp], sized value

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cells/bulk_writer.h"
#include "cells/record_sorter.h"
#include "cells/row_writer.h"

namespace colonnade {

// These return a payload, which lies in `buffer`.
std::string_view EncodeBulkRow(size_t batch, std::span<const BulkRows::Column> columns, size_t row,
                               int64_t timestamp, std::string& buffer);
std::string_view EncodeBulkCells(size_t batch, std::span<const Edit> cells, std::string& buffer);

// How to read one statement's records.
struct BulkFormat {
  bool has_cells = false;
  // For rows: their columns, resolved.
  std::vector<Edit> columns;
  // By batch: how many rows or cells come before it. A record's place counts on from there.
  std::vector<uint64_t> batch_starts;
};

// Turns sorted records into writes.
class RecordApplier {
 public:
  RecordApplier(const TableState& table, const BulkFormat& format, const WriteTimes& times,
                WriteSink& sink, RowWriter::Options options);

  void Apply(std::span<const SortRecord> records);
  void Finish() { writer_.Finish(); }

 private:
  // A row that `is_new` has nothing to delete.
  std::span<const Edit> DecodeRow(ByteReader in, bool is_new);
  std::span<const Edit> DecodeCells(ByteReader in, int64_t last_timestamp);

  RowWriter writer_;
  const BulkFormat& format_;
  const WriteTimes& times_;
  const bool table_is_empty_;
  const std::shared_ptr<const Dictionary> dictionary_;
  std::vector<Edit> edits_;
  std::vector<RowChange> changes_;
  std::string_view last_key_;
};

}  // namespace colonnade
