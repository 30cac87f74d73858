#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "columns/format.h"
#include "columns/plain_block.h"
#include "types/vector.h"

namespace colonnade {

class Segment;

// What a block's zone map says of its codes or stored integers.
struct Zone {
  int64_t min = 0;  // Above max if every row is NULL.
  int64_t max = 0;
  bool has_nulls = false;
};

// One column of a segment. Thread-safe. Each region is checked when it is first read, and a
// mismatch throws kDamaged. Rows are addressed by batch: kBatchRows rows from a multiple of that.
//
// Values are read as a type of the column's physical form or, if holds_integers(), as any type
// whose physical form is kInt.
class Column {
 public:
  // A long range of integers counts as plain, since its values cost less to compute than to list.
  bool coded() const { return coded_; }
  // Whether the values are integers, or strings that each spell one.
  bool holds_integers() const {
    return header_->physical == Physical::kInt ||
           header_->narrowing == segment_format::Narrowing::kIntegerText;
  }
  // Whether plain values have zones, which count in units of zone_unit().
  bool stores_integers() const { return StoredPhysical() == Physical::kInt; }
  int64_t zone_unit() const { return header_->physical == Physical::kWide ? header_->unit : 1; }
  // Of the stored integers, over the whole column.
  Zone bounds() const { return {header_->min, header_->max, header_->has_nulls != 0}; }
  Zone zone(size_t block) const;

  // For coded columns. If any row is NULL, so is the dictionary's last entry.
  size_t code_count() const { return size_t{header_->distinct} + header_->has_nulls; }
  Vector Dictionary(const Type& type) const;
  // The values of a few codes. It decodes nothing else.
  Vector Decode(std::span<const uint32_t> codes, const Type& type) const;
  // Whether both are coded, and each code means the same in both.
  bool HasDictionaryOf(const Column& other) const;
  // Writes kBatchRows codes. Those past the segment's end are valid but mean nothing.
  void ReadCodes(size_t batch, uint32_t* out) const;
  // Writes the codes of a few rows of the batch.
  void PickCodes(size_t batch, std::span<const uint32_t> rows, uint32_t* out) const;

  // For plain columns: the given rows of the batch, ascending, or all of them.
  Vector ReadPlain(size_t batch, std::optional<std::span<const uint32_t>> rows,
                   const Type& type) const;

  // For any column: a few rows of the segment, best ascending. It decodes little else.
  Vector Take(std::span<const uint32_t> rows, const Type& type) const;

  // The bins of its bitmap index, or nullptr.
  const Segment* index() const;

  // For columns that are stored plain, as unique values are: one block as it lies.
  PlainBlock plain_block(size_t block) const;
  // For columns that are stored with a dictionary: that, as it lies.
  PlainBlock dictionary_block() const;

  // The checked bytes of format.h, for a reader of single values that cannot afford a Vector.
  const segment_format::ColumnHeader& header() const { return *header_; }
  const segment_format::Block& BlockEntry(size_t block) const;
  const char* BlockBytes(size_t block) const;
  std::string_view DictionaryBytes() const;

 private:
  friend class Segment;

  Physical StoredPhysical() const;
  std::vector<uint32_t> TakeCodes(std::span<const uint32_t> rows) const;
  Vector Gathered(Vector stored, const Type& type) const;
  void ReadRange(size_t batch, std::optional<std::span<const uint32_t>> rows, Vector& out) const;

  const Segment* segment_ = nullptr;
  const segment_format::ColumnHeader* header_ = nullptr;
  bool coded_ = false;
  mutable std::atomic<bool> entries_checked_ = false;
  mutable std::atomic<bool> dictionary_checked_ = false;
  mutable std::atomic<uint64_t> blocks_checked_ = 0;  // A bit for each.
  mutable std::once_flag index_opened_;
  mutable std::shared_ptr<const Segment> index_;
};

// An immutable run of columns in the format of format.h. Thread-safe.
class Segment {
 public:
  // Maps the file. Throws kNotFound, kDamaged, or kUnsupported for a newer format.
  static std::shared_ptr<const Segment> Open(const std::filesystem::path& path);
  static std::shared_ptr<const Segment> InMemory(std::string bytes);

  Segment(std::shared_ptr<const void> owner, std::string_view bytes, std::string name);

  size_t rows() const { return rows_; }
  size_t blocks() const { return CeilDiv(rows_, kBlockRows); }
  size_t column_count() const { return column_count_; }
  const Column& column(size_t index) const { return columns_[index]; }
  std::string_view bytes() const { return bytes_; }
  // Whether a read has found damage.
  bool damaged() const { return damaged_; }

 private:
  friend class Column;

  void Check(const segment_format::Region& region) const;
  [[noreturn]] void FailDamaged() const;

  std::shared_ptr<const void> owner_;
  std::string_view bytes_;
  std::string name_;
  size_t rows_ = 0;
  size_t column_count_ = 0;
  std::unique_ptr<Column[]> columns_;
  mutable std::atomic<bool> damaged_ = false;
};

}  // namespace colonnade
