#pragma once

// Input often comes in order of time, and is sorted by some thing and then by time. The rows of one
// thing are then in order already, only far apart. Gathered by hashing, they can be sorted and
// merged as one record, a pack, for a fraction of what each would cost alone.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/buffer.h"
#include "cells/record_sorter.h"
#include "columns/value_index.h"

namespace colonnade::tablespace::generate {

// Rows sort by head, then by tail, and no two have both the same. No head begins with another,
// and nor does a tail among those of one head.
struct EncodedRow {
  std::string_view head;
  std::string_view tail;
  std::string_view payload;
};

// Adds rows to a sorter, in packs where that pays. For one thread at a time.
class RowPacker {
 public:
  RowPacker(RecordSorter& sorter, size_t memory_bytes);

  // Copies the rows. Requires that each one's three parts lie end to end.
  void Add(std::span<const EncodedRow> rows);
  void Flush();

 private:
  void AddAlone(std::span<const EncodedRow> rows);
  // Returns how many records it made of `entries`.
  size_t AddGroup(std::string_view head, std::string_view entries);

  RecordSorter& sorter_;
  const size_t capacity_;
  Buffer<char> arrived_;  // Entries, as they came.
  Buffer<char> grouped_;
  size_t used_ = 0;
  ValueIndex heads_{TypeId::kString};
  std::vector<uint32_t> groups_;  // For each entry, the number of its head.
  size_t rows_to_pass_ = 0;       // Unpacked, since packing did not pay.
  // AddGroup's, kept for their memory.
  std::vector<const char*> cuts_;
  std::string key_;
};

// Reads a range of what RowPackers added, in order.
class RowUnpacker {
 public:
  RowUnpacker(const RecordSorter& sorter, KeyRange range) : merger_(sorter, std::move(range)) {}

  // Up to kBatchRows rows, and none at the end. Their bytes last as long as the sorter.
  std::span<const EncodedRow> Next();

 private:
  struct Pack {
    EncodedRow row;  // The next.
    const char* end;
  };

  // Takes rows from the first of the open packs, while they precede `limit` and the other packs.
  void TakeStreak(std::optional<std::string_view> limit);

  RecordSorter::Merger merger_;
  std::span<const SortRecord> records_;
  // A heap. All have one head, and each is from another flush, so they are few.
  std::vector<Pack> open_;
  std::vector<EncodedRow> rows_;
};

}  // namespace colonnade::tablespace::generate
