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
// a mixed-radix number of their places in those lists. Thread-safe once made.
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
  struct Key {
    size_t index;
    // Once every value is listed, looking one up changes nothing.
    mutable OperandIndex list;
    // None for a part that has no codes for the key.
    std::map<const TablePart*, std::shared_ptr<const Translation>> translations;
  };

  static void List(const ExprPtr& expr, const TableData& table, std::span<const Piece> pieces,
                   Key& key);

  std::vector<Key> keys_;  // The most significant first.
  std::optional<uint64_t> size_ = 1;
};

}  // namespace colonnade
