// The vectorised loops and the rewriting of constants, against row-at-a-time models.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>

#include "expr/functions.h"

namespace colonnade {
namespace {

using enum TypeId;
using Cell = std::optional<int64_t>;

constexpr size_t kRows = 1003;

Cell CellAt(const Vector& values, size_t row) {
  return values.IsNull(row) ? Cell() : values.values<int64_t>()[row];
}

// Three columns drawn from `choices`. The first two have NULLs, over slots that hold noise.
Batch RandomBatch(const Type& type, const std::vector<int64_t>& choices) {
  std::mt19937_64 random(7);
  Batch batch{.rows = kRows};
  for (int column = 0; column < 3; ++column) {
    Vector values(type, kRows);
    for (size_t row = 0; row < kRows; ++row) {
      const bool is_null = column < 2 && random() % 4 == 0;
      if (is_null) values.mutable_nulls()[row] = 1;
      values.mutable_values<int64_t>()[row] =
          is_null ? static_cast<int64_t>(random()) : choices[random() % choices.size()];
    }
    batch.columns.push_back(values);
  }
  return batch;
}

using Model = std::function<Cell(Cell, Cell, Cell)>;

// Calls `name` on the first `count` columns, in each order.
void ExpectModel(std::string_view name, size_t count, const Batch& batch, const Model& model) {
  std::array<ColumnId, 3> order = {0, 1, 2};
  do {
    std::vector<ExprPtr> args;
    for (size_t i = 0; i < count; ++i)
      args.push_back(MakeColumn(order[i], batch.columns[0].type()));
    const Vector result = Evaluate(*MakeCall(name, args), batch);
    for (size_t row = 0; row < kRows; ++row) {
      const auto cell = [&](size_t i) { return CellAt(batch.columns[order[i]], row); };
      ASSERT_EQ(CellAt(result, row), model(cell(0), cell(1), cell(2))) << name << " row " << row;
    }
  } while (std::ranges::next_permutation(order).found);
}

TEST(Batches, ThreeValuedLogic) {
  const Batch batch = RandomBatch(kBoolean, {0, 1});
  for (const int64_t deciding : {0, 1}) {
    ExpectModel(deciding == 0 ? "and" : "or", 3, batch, [=](Cell a, Cell b, Cell c) -> Cell {
      if (a == deciding || b == deciding || c == deciding) return deciding;
      return a && b && c ? Cell(1 - deciding) : Cell();
    });
  }
  ExpectModel("if", 3, batch, [](Cell a, Cell b, Cell c) { return a == 1 ? b : c; });
  ExpectModel("coalesce", 2, batch, [](Cell a, Cell b, Cell) { return a ? a : b; });
  ExpectModel("<=>", 2, batch, [](Cell a, Cell b, Cell) { return Cell(a == b); });
  ExpectModel("isnotnull", 1, batch, [](Cell a, Cell, Cell) { return Cell(a.has_value()); });
}

template <typename T>
void ExpectIntegerArithmetic(TypeId type) {
  using Limits = std::numeric_limits<T>;
  const Batch batch = RandomBatch(type, {Limits::min(), Limits::max(), -7, -2, -1, 0, 1, 3, 100});
  const auto wrap = [](Int128 value) { return Cell(static_cast<T>(value)); };
  ExpectModel("-", 2, batch,
              [&](Cell a, Cell b, Cell) { return a && b ? wrap(Int128{*a} - *b) : Cell(); });
  ExpectModel("*", 2, batch,
              [&](Cell a, Cell b, Cell) { return a && b ? wrap(Int128{*a} * *b) : Cell(); });
  ExpectModel("%", 2, batch, [&](Cell a, Cell b, Cell) {
    return a && b && b != 0 ? wrap(Int128{*a} % *b) : Cell();
  });
  ExpectModel("div", 2, batch, [](Cell a, Cell b, Cell) {
    return a && b && b != 0 ? Cell(Int128{*a} / *b) : Cell();
  });
}

TEST(Batches, IntegersWrapAndNeverTrap) {
  ExpectIntegerArithmetic<int8_t>(kTinyInt);
  ExpectIntegerArithmetic<int32_t>(kInt);
  ExpectIntegerArithmetic<int64_t>(kBigInt);
}

TEST(Batches, DivisionByAConstantIsExact) {
  std::mt19937_64 random(3);
  std::vector<int64_t> divisors = {-5, 1, 2, 3, 7, 100, INT64_MAX - 1, INT64_MAX};
  for (int bits = 2; bits < 63; ++bits) {
    const int64_t power = int64_t{1} << bits;
    divisors.insert(divisors.end(),
                    {power - 1, power, power + 1, power + static_cast<int64_t>(random() % power)});
  }
  for (const int64_t divisor : divisors) {
    const int64_t top = INT64_MAX / divisor * divisor;
    const Batch batch =
        RandomBatch(kBigInt, {INT64_MIN, INT64_MAX, top, top - 1, -top, 1 - top, 0, -1, divisor,
                              divisor - 1, static_cast<int64_t>(random())});
    const std::vector args = {MakeColumn(0, kBigInt), MakeConstant(divisor, kBigInt)};
    const Vector quotients = Evaluate(*MakeCall("div", args), batch);
    const Vector remainders = Evaluate(*MakeCall("%", args), batch);
    for (size_t row = 0; row < kRows; ++row) {
      const Cell dividend = CellAt(batch.columns[0], row);
      ASSERT_EQ(CellAt(quotients, row), dividend ? Cell(*dividend / divisor) : Cell()) << divisor;
      ASSERT_EQ(CellAt(remainders, row), dividend ? Cell(*dividend % divisor) : Cell()) << divisor;
    }
  }
}

TEST(Batches, AConstantComparesAsAColumnOfItDoes) {
  for (const Type& type : {Type(kInt), Type::Decimal(5, 1)}) {
    for (const Type& other : {Type::Decimal(30, 2), Type(kDouble), Type(kString), Type(kInt)}) {
      for (const char* text : {"1.5", "-1.55", "0.04", "2", "1e25", "x"}) {
        Batch batch = RandomBatch(type, {-16, -15, -2, -1, 0, 1, 2, 15, 20});
        const ExprPtr constant = MakeCast(MakeConstant(std::string(text), kString), other);
        batch.columns[1] = Evaluate(*constant, batch);
        for (const char* name : {"=", "<>", "<", "<=", ">", ">=", "in"}) {
          for (const bool swap : {false, true}) {
            const auto compare = [&](const ExprPtr& operand) {
              const ExprPtr column = MakeColumn(0, type);
              return Evaluate(*MakeCall(name, {swap ? operand : column, swap ? column : operand}),
                              batch);
            };
            const Vector actual = compare(constant);
            const Vector expected = compare(MakeColumn(1, other));
            for (size_t row = 0; row < 100; ++row) {
              ASSERT_EQ(CellAt(actual, row), CellAt(expected, row))
                  << name << text << other.ToString();
            }
          }
        }
      }
    }
  }
}

TEST(Batches, AnIntegerColumnIsNotCastToMeetAConstant) {
  const ExprPtr bound = MakeConstant(int64_t{15}, Type::Decimal(2, 1));
  EXPECT_EQ(ToString(*MakeCall("<", {MakeColumn(0, kInt), bound}), [](ColumnId) { return "n"; }),
            "(n <= 1)");
}

TEST(Batches, LongLists) {
  const Batch batch = RandomBatch(kInt, {-1, 0, 1, 2, 500});
  std::vector<ExprPtr> args = {MakeColumn(0, kInt)};
  for (int64_t i = 0; i < 1000; i += 2) args.push_back(MakeConstant(i, kInt));
  const Vector result = Evaluate(*MakeCall("in", args), batch);
  for (size_t row = 0; row < kRows; ++row) {
    const Cell value = CellAt(batch.columns[0], row);
    ASSERT_EQ(CellAt(result, row), value ? Cell(*value % 2 == 0) : Cell());
  }
}

}  // namespace
}  // namespace colonnade
