#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "colonnade/mutation.h"
#include "colonnade/read.h"

namespace colonnade {

// The cells read from one row, in a CellCursor's order. A missing row has none. Its views last
// while it, or a copy of it, does.
struct Row {
  // The column's first version among `cells`, by a linear search.
  std::optional<std::string_view> Value(std::string_view family, std::string_view qualifier) const {
    for (const Cell& cell : cells) {
      if (cell.qualifier == qualifier && cell.family == family) return cell.value;
    }
    return std::nullopt;
  }

  std::vector<Cell> cells;
  std::shared_ptr<const void> storage;
};

struct ScanOptions {
  KeyRange rows = {};
  // In reverse, rows descend from the end of the range, and each row's cells still ascend.
  Direction direction = Direction::kForward;
  ReadOptions cells = {};
  // In HBase's filter language, as in "ValueFilter(=, 'binary:LAX')". Empty keeps all.
  std::string filter = {};
};

// Streams a scan's cells from the snapshot at which it began, in bounded memory however long a row
// is. For one thread at a time. A cell's views last until the next cell is read.
class Scanner {
 public:
  class Iterator {
   public:
    using value_type = Cell;
    using difference_type = std::ptrdiff_t;

    explicit Iterator(CellCursor& cursor) : cursor_(&cursor), cell_(cursor.Next()) {}

    const Cell& operator*() const { return *cell_; }
    Iterator& operator++() {
      cell_ = cursor_->Next();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t) const { return cell_ == nullptr; }

   private:
    CellCursor* cursor_;
    const Cell* cell_;
  };

  explicit Scanner(std::shared_ptr<CellCursor> cursor) : cursor_(std::move(cursor)) {}
  Scanner(Scanner&&) = default;
  Scanner& operator=(Scanner&&) = default;

  // Returns nullptr at the end.
  const Cell* Next() { return cursor_->Next(); }
  // Passes over what is left of the current row without reading it. Call it at most once for
  // each cell.
  void SkipRow() { cursor_->SkipRow(); }

  // For a range-based for, which goes on from where the scanner is.
  Iterator begin() { return Iterator(*cursor_); }
  static std::default_sentinel_t end() { return {}; }

 private:
  std::shared_ptr<CellCursor> cursor_;
};

// A wide table: rows in the byte order of their keys, whose cells have versions. Thread-safe.
//
// A write is atomic, is seen by every later read and query, and is on disk when it returns unless
// it asks for Durability::kRelaxed. Writes throw kInvalid or kLimit for a bad key or value, and
// change nothing. Every call throws kNotFound for an unknown family.
//
// Each call goes to the table that has this one's name, and throws kNotFound if none has. It throws
// kInvalid if the table is disabled, and may if the table is truncated or dropped meanwhile.
class Table {
 public:
  virtual ~Table() = default;

  // Applies all of `rows` in list order, or none. Returns the result of each increment and append.
  virtual std::vector<CellResult> Batch(std::span<const RowMutation> rows,
                                        Durability durability = Durability::kSynced) = 0;
  void Apply(const RowMutation& row, Durability durability = Durability::kSynced) {
    Batch({&row, 1}, durability);
  }
  void Put(std::string key, std::string family, std::string qualifier, std::string value) {
    Apply(
        RowMutation{std::move(key)}.Put(std::move(family), std::move(qualifier), std::move(value)));
  }
  void DeleteRow(std::string key) { Apply(RowMutation{std::move(key)}.Delete(Op::kDeleteRow)); }

  // Applies `row` only if `check` holds for that row at that moment, and returns whether it did.
  virtual bool CheckAndApply(const CellCheck& check, const RowMutation& row,
                             Durability durability = Durability::kSynced) = 0;
  // Both return the column's new value. Op::kIncrement says how a counter is stored.
  virtual int64_t Increment(std::string key, std::string family, std::string qualifier,
                            int64_t amount = 1) = 0;
  virtual std::string Append(std::string key, std::string family, std::string qualifier,
                             std::string suffix) = 0;

  // Copies what it selects, so scan a row that is too large for memory.
  virtual Row Get(std::string_view key, const ReadOptions& options = {}) const = 0;
  // One row for each key, in the order given, all from one snapshot.
  virtual std::vector<Row> MultiGet(std::span<const std::string> keys,
                                    const ReadOptions& options = {}) const = 0;
  // Throws kInvalid for a filter that does not parse.
  virtual Scanner Scan(const ScanOptions& options = {}) const = 0;
};

}  // namespace colonnade
