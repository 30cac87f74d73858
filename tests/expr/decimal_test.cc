// Decimal arithmetic takes a shorter path when all of a batch's values are small.

#include <gtest/gtest.h>

#include <random>

#include "expr/functions.h"
#include "types/cast.h"
#include "types/decimal.h"

namespace colonnade {
namespace {

Type RandomDecimalType(std::mt19937_64& random) {
  const int precision = 1 + static_cast<int>(random() % Type::kMaxPrecision);
  return Type::Decimal(precision, static_cast<int>(random() % (precision + 1)));
}

// The last row is the largest that the type holds, and the others fit in 64 bits.
Vector SmallDecimals(const Type& type, size_t rows, std::mt19937_64& random) {
  VectorBuilder values(Type::Decimal(Type::kMaxPrecision, type.scale));
  for (size_t row = 1; row < rows; ++row) {
    const int64_t value = row == 1 ? INT64_MIN : static_cast<int64_t>(random()) >> random() % 64;
    values.Append(value % kPowersOfTen[type.precision]);
  }
  values.Append(kPowersOfTen[type.precision] - 1);
  return Cast(values.Finish(), type);
}

TEST(Decimals, SmallValuesGiveTheSameAloneAsBesideALargeOne) {
  constexpr size_t kCount = 50;
  std::mt19937_64 random(3);
  for (int round = 0; round < 300; ++round) {
    Batch batch{.rows = kCount};
    std::vector<ExprPtr> args;
    for (ColumnId id = 0; id < 2; ++id) {
      const Type type = RandomDecimalType(random);
      batch.columns.push_back(SmallDecimals(type, kCount, random));
      args.push_back(MakeColumn(id, type));
    }
    for (const char* name : {"+", "-", "*"}) {
      const ExprPtr call = MakeCall(name, args);
      const Vector beside = Evaluate(*call, batch);
      const Vector alone = Evaluate(*call, batch.Slice(0, kCount - 1));
      for (size_t row = 0; row < alone.size(); ++row) {
        ASSERT_TRUE(alone.Get(row) == beside.Get(row))
            << args[0]->type.ToString() << name << args[1]->type.ToString() << " row " << row;
      }
    }
  }
}

TEST(Decimals, CastsAgreeWithRescaling) {
  std::mt19937_64 random(5);
  for (int round = 0; round < 500; ++round) {
    const Type from = RandomDecimalType(random);
    const Type to = RandomDecimalType(random);
    const Vector values = SmallDecimals(from, 50, random);
    const auto widen = [](const Vector& v) {
      return Cast(v, Type::Decimal(Type::kMaxPrecision, v.type().scale));
    };
    const Vector before = widen(values);
    const Vector after = widen(Cast(values, to));
    for (size_t row = 0; row < values.size(); ++row) {
      const std::optional<Int128> wanted = Rescale(before.values<Int128>()[row], from.scale, to);
      ASSERT_TRUE(after.Get(row) == (wanted ? Value(*wanted) : Value()))
          << from.ToString() << " to " << to.ToString();
    }
  }
}

}  // namespace
}  // namespace colonnade
