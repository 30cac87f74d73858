#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "kernels/group_table.h"
#include "scan/part_outputs.h"
#include "scan/pieces.h"

namespace colonnade {

// Gives each combination of a query's keys a number that is the same in every part, before any row
// is read. Each key's possible values are listed from the parts' dictionaries, and a combination is
// a mixed-radix number of their places in those lists. A column of many integers that lie close
// together needs no list. Thread-safe once made.
class KeyNumbering {
 public:
  // How many values listing the keys would take: a measure of its cost. Nothing if a key is
  // volatile.
  static std::optional<size_t> CostOf(std::span<const ExprPtr> keys, const TableData& table,
                                      std::span<const Piece> pieces);
  KeyNumbering(std::span<const ExprPtr> keys, const TableData& table,
               std::span<const Piece> pieces);

  // Every number is below this. Nothing if they would not fit 63 bits.
  std::optional<uint64_t> size() const { return size_; }

  // Writes each row's number. `keys` are the keys prepared for `part`. Number is uint32_t, if
  // size() allows, or uint64_t.
  template <typename Number>
  void Encode(const TablePart& part, PartOutputs& keys, PartRows& rows, Number* out) const;
  std::vector<Vector> Decode(std::vector<uint64_t> numbers) const;

 private:
  // From one part's codes to places in the list.
  struct Translation {
    std::vector<uint32_t> places;
    // Set if each place is its code plus this.
    std::optional<uint32_t> offset;
  };
  // The integers from `min` on, and then NULL if there can be one.
  struct Range {
    int64_t min;
    uint32_t integers;
    bool has_null;
  };
  struct Key {
    size_t radix() const {
      return range ? range->integers + (range->has_null ? 1 : 0) : list.size();
    }

    size_t index;
    // Frozen once every value is listed, so looking one up changes nothing.
    mutable OperandIndex list;
    // None for a part that has no codes for the key.
    std::map<const TablePart*, std::shared_ptr<const Translation>> translations;
    std::optional<Range> range;  // If set, the list stays empty.
  };

  // The range to use for a key whose list would have about `listed` values, if any.
  static std::optional<Range> RangeOf(const Expr& key, const TableData& table, size_t listed);
  static void FindPlaces(const Range& range, const Vector& values, uint32_t* places);
  static Vector ValuesAt(const Key& key, std::span<const uint32_t> places);

  static void List(const ExprPtr& expr, const TableData& table, std::span<const Piece> pieces,
                   Key& key);

  std::vector<Key> keys_;  // The most significant first.
  std::optional<uint64_t> size_ = 1;
};

}  // namespace colonnade
