#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "expr/expr.h"
#include "scan/code_space.h"
#include "scan/operand.h"
#include "scan/part_columns.h"

namespace colonnade {

// An expression's value for every combination of the codes that it depends on.
struct LookupTable {
  Vector Decode(const uint32_t* codes, size_t rows) const;

  CodeSpace space;
  Vector values;
  std::optional<int64_t> first_of_run;  // As in Operand.
  // Set if the values are integers that change once, at this code, and only the last may be NULL.
  // A comparison with a constant makes such a table.
  std::optional<uint32_t> step;
  // If there is one value, as a partition column has, a batch of it that all decoded ones share.
  Vector repeated;
};

// Rewrites casts and NULL tests of strings that the part stores as integers, to read those
// integers.
ExprPtr ReadStoredIntegers(const ExprPtr& expr, const PartColumns& part);

// The space over which `expr` is worth tabulating, if there is one.
std::optional<CodeSpace> TabulationSpace(const Expr& expr, const PartColumns& part);

// An expression prepared for one part, for one thread. Each piece of it that depends only on a few
// coded columns is evaluated once for each combination of their codes, and looked up from then on.
// The rest is evaluated for each row.
class PartExpr {
 public:
  PartExpr(const ExprPtr& expr, const PartColumns& part);

  // Not nullptr if the whole expression is looked up.
  const LookupTable* table() const {
    return rest_ || !inputs_.front().table ? nullptr : &*inputs_.front().table;
  }

  // The result lasts until the next call.
  const Operand& Compute(PartRows& rows);
  Vector ComputeFlat(PartRows& rows);
  // Each row's place in table(), which must exist.
  const uint32_t* Codes(PartRows& rows) { return rows.JointCodes(table()->space, joint_codes_); }

  // Numbers that order as the expression's values in one block do, if zone maps tell that.
  std::optional<Zone> ZoneOf(size_t block) const;

 private:
  // Either looked up, or a plain column.
  struct Input {
    ExprPtr expr;
    std::optional<LookupTable> table;
  };

  Vector Read(const Input& input, PartRows& rows);

  const PartColumns& part_;
  std::vector<Input> inputs_;
  ExprPtr rest_;  // Over the inputs. nullptr if the only input is the result.
  std::vector<uint32_t> joint_codes_;
  Operand latest_;  // Kept, since sharing a table anew for each batch takes atomic operations.
};

}  // namespace colonnade
