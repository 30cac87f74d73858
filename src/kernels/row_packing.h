#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "kernels/key_numbering.h"
#include "kernels/row_order.h"

namespace colonnade {

// Packs a whole row into one integer, so that sorting the integers sorts the rows. Each column is a
// field of bits that holds its value's rank, and the sort keys come highest. Thread-safe once made.
class RowPacking {
 public:
  // Returns nothing if the fields exceed 64 bits, or if ranking the values would cost much beside
  // sorting `rows` rows.
  static std::optional<RowPacking> Of(std::span<const ExprPtr> outputs,
                                      std::span<const SortKey> keys, const TableData& table,
                                      std::span<const Piece> pieces, size_t rows);

  unsigned bits() const { return bits_; }

  // Word is uint64_t or, if bits() allows, uint32_t.
  template <typename Word>
  class Packer {
   public:
    Packer(const RowPacking& packing, const PartColumns& part);
    void Pack(PartRows& rows, Word* out);

   private:
    const RowPacking& packing_;
    const TablePart& part_;
    std::vector<PartOutputs> values_;  // For each field.
    std::vector<uint32_t> places_;
  };

  template <typename Word>
  Batch Unpack(std::span<const Word> words) const;

 private:
  // Integers that lie close together need no list: a rank is `(value ^ flip) + offset`.
  struct Span {
    Span(int64_t min, int64_t max, bool may_be_null, const SortKey& key);

    uint64_t flip;  // All ones if descending.
    uint64_t offset;
    std::optional<uint64_t> null_rank;
  };
  struct Field {
    SortKey key;
    ExprPtr value;
    unsigned bits = 0;
    unsigned shift = 0;
    std::optional<Span> span;
    // Otherwise.
    std::optional<KeyNumbering> numbering;
    std::vector<uint32_t> rank_of_number;
    Vector by_rank;
  };

  static bool Rank(Field& field, const TableData& table, std::span<const Piece> pieces,
                   size_t max_listed);

  std::vector<Field> fields_;
  size_t column_count_ = 0;
  unsigned bits_ = 0;
};

}  // namespace colonnade
