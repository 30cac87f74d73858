#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "expr/expr.h"
#include "scan/batch_reader.h"
#include "scan/part_columns.h"

namespace colonnade {

// A predicate prepared for one part, for one thread. Tests of coded columns become comparisons of
// codes with a few ranges, or with a table, whatever the functions that they were written with.
class PartFilter {
 public:
  // How many rows pass. The order matters: AND takes the least, and OR the greatest.
  enum class Verdict : uint8_t { kNone, kSome, kAll };

  static std::unique_ptr<PartFilter> Make(const ExprPtr& predicate, const PartColumns& part);
  virtual ~PartFilter() = default;

  // What the zone maps say of a block.
  virtual Verdict Judge(size_t block) const = 0;
  // Leaves selected only the rows for which the predicate is true.
  virtual void Apply(BatchReader& reader) = 0;
  // A guess of the time a row, plus the share of rows that pass. AND applies the least first.
  virtual double Cost() const = 0;
};

// Applies a test that `set_flags(rows, flags)` makes: on the whole batch if `dense`, which saves
// compressing its columns, and otherwise on the selected rows alone.
void KeepFlagged(BatchReader& reader, bool dense,
                 const std::function<void(PartRows& rows, uint8_t* flags)>& set_flags);

// Sets each row's flag to that of its code.
void FlagByCode(const uint8_t* by_code, const uint32_t* codes, size_t rows, uint8_t* flags);

// The rows of a decoded batch for which `predicate` is true.
Batch RowsWhere(const Expr& predicate, const Batch& rows);

// Writes 1 for each value that is true, and 0 for each that is false or NULL.
void TrueFlags(const Vector& booleans, uint8_t* flags);

}  // namespace colonnade
