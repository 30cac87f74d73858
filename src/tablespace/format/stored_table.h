#pragma once

// A partition's tables and indexes, as queries read them. All are thread-safe.

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "base/file.h"
#include "tablespace/format/column_reader.h"
#include "tablespace/format/directory.h"

namespace colonnade::tablespace {

struct PartitionBytes {
  explicit PartitionBytes(const std::filesystem::path& path) : name(path), file(path) {}
  // Has the system read exactly these bytes, in one request. Left to itself, it would read far more
  // around each page that is touched.
  void Fetch(uint64_t offset, uint64_t size) const;
  [[noreturn]] void FailDamaged() const;

  const std::string name;
  const MappedFile file;
};

// The positions [begin, end) of a run.
struct RowRange {
  bool empty() const { return begin >= end; }
  uint64_t size() const { return end - begin; }

  uint64_t begin = 0;
  uint64_t end = 0;
};

// The rows of a table, or the entries of an index. Segments are opened when first read.
class StoredRun {
 public:
  StoredRun(std::shared_ptr<const PartitionBytes> bytes, RunLayout layout);

  uint64_t rows() const { return first_rows_.back(); }
  size_t segment_count() const { return layout_.segments.size(); }
  // `segment` may be the one past the last.
  uint64_t first_row(size_t segment) const { return first_rows_[segment]; }
  size_t SegmentOf(uint64_t position) const {
    const size_t least = position / kBlockRows;
    if (position < first_rows_[least + 1]) return least;
    return std::upper_bound(first_rows_.begin() + least, first_rows_.end(), position) -
           first_rows_.begin() - 1;
  }
  const std::shared_ptr<const Segment>& segment(size_t segment) const;

  // The column after the values, which has positions or rowids.
  size_t number_column() const { return layout_.mixed.size(); }
  // Whether a column has values of another storage class than its type's.
  bool mixed(size_t column) const { return column < number_column() && layout_.mixed[column] != 0; }
  // The first call for a segment checks all its columns.
  const ColumnReader& Read(size_t segment, size_t column) const {
    const Slot& slot = slots_[segment];
    if (!slot.has_readers.load(std::memory_order_acquire)) MakeReaders(segment);
    return *slot.readers[column];
  }

 private:
  struct Slot {
    std::once_flag opened;
    std::shared_ptr<const Segment> segment;
    std::once_flag making_readers;
    std::atomic<bool> has_readers = false;
    std::unique_ptr<std::optional<ColumnReader>[]> readers;
  };

  void MakeReaders(size_t segment) const;

  std::shared_ptr<const PartitionBytes> bytes_;
  RunLayout layout_;
  std::vector<uint64_t> first_rows_;
  mutable std::vector<Slot> slots_;
};

class StoredIndex {
 public:
  StoredIndex(const std::shared_ptr<const PartitionBytes>& bytes, const StoredRun& table,
              std::vector<KeyColumn> key, IndexLayout layout);

  const std::vector<KeyColumn>& key() const { return key_; }
  // Whether its run is the table's.
  bool clustered() const { return !own_run_; }
  const StoredRun& run() const { return *run_; }
  // Where its run has the key's `part`th column.
  size_t stored_column(size_t part) const { return clustered() ? key_[part].column : part; }
  // How many rows share a value of the first `parts` columns, on average.
  double RowsPerValue(size_t parts) const {
    return static_cast<double>(run_->rows()) /
           (parts == 0 ? 1 : std::max<uint64_t>(1, distinct_[parts - 1]));
  }

  // The first entry of `range` whose value in the key's `part`th column is not `before`. Requires
  // that the entries agree in the earlier columns. Reads one segment.
  template <typename Before>
  uint64_t PartitionPoint(RowRange range, size_t part, const Before& before) const {
    if (range.empty()) return range.begin;
    size_t low = run_->SegmentOf(range.begin);
    size_t high = run_->SegmentOf(range.end - 1);
    // The end of a key's rows is seldom far, so the next segment is tried first.
    for (size_t middle = low + 1; low < high; middle = (low + high + 1) / 2) {
      before(first_keys_[middle * key_.size() + part]) ? low = middle : high = middle - 1;
    }
    const uint64_t first = run_->first_row(low);
    return first + run_->Read(low, stored_column(part))
                       .PartitionPoint(std::max(range.begin, first) - first,
                                       std::min(range.end, run_->first_row(low + 1)) - first,
                                       before);
  }

 private:
  std::vector<KeyColumn> key_;
  std::unique_ptr<const StoredRun> own_run_;
  const StoredRun* run_;
  std::vector<uint64_t> distinct_;
  std::vector<char> first_key_bytes_;
  std::vector<Datum> first_keys_;
};

class StoredTable {
 public:
  // `schema` must outlive it.
  StoredTable(const std::shared_ptr<const PartitionBytes>& bytes, const TableSchema& schema,
              TableLayout layout);

  const TableSchema& schema() const { return schema_; }
  const StoredRun& run() const { return run_; }
  // By its place in the schema.
  const StoredIndex& index(size_t index) const { return indexes_[index]; }
  // nullptr if the rowids count from 1, and so are not stored.
  const StoredIndex* rowid_index() const { return staged_ ? &indexes_.back() : nullptr; }

 private:
  const TableSchema& schema_;
  bool staged_;
  StoredRun run_;
  std::vector<StoredIndex> indexes_;
};

}  // namespace colonnade::tablespace
