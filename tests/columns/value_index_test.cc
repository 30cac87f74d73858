#include "columns/value_index.h"

#include <gtest/gtest.h>

#include <map>
#include <optional>
#include <random>

namespace colonnade {
namespace {

// The range widens by leaps, so the index goes back and forth between its two kinds of table.
TEST(ValueIndexTest, NumbersIntegersInOrderOfFirstSight) {
  for (const int64_t centre : {int64_t{0}, INT64_MIN + 40, INT64_MAX - 40, int64_t{1} << 40}) {
    std::mt19937_64 random(centre);
    ValueIndex index(TypeId::kBigInt);
    std::map<std::optional<int64_t>, uint32_t> model;
    for (int round = 0; round < 120; ++round) {
      const uint64_t range = uint64_t{60} << (round / 20 * 3);
      const uint64_t null_share = round < 3 ? 0 : random() % 3 * random() % 101;
      Vector values(TypeId::kBigInt, random() % 3 == 0 ? random() % 4 : random() % 2048);
      for (size_t row = 0; row < values.size(); ++row) {
        const bool is_null = random() % 100 < null_share;
        if (is_null) values.mutable_nulls()[row] = 1;
        values.mutable_values<uint64_t>()[row] =
            is_null ? random() : static_cast<uint64_t>(centre) + random() % range - range / 2;
      }
      std::vector<uint32_t> ids(values.size());
      index.Intern(values, ids.data());
      const Vector known = index.values();
      for (size_t row = 0; row < values.size(); ++row) {
        const std::optional<int64_t> value =
            values.IsNull(row) ? std::nullopt : std::optional(values.values<int64_t>()[row]);
        ASSERT_EQ(ids[row], model.try_emplace(value, model.size()).first->second) << round;
        ASSERT_EQ(known.Get(ids[row]), values.Get(row)) << round;
      }
      ASSERT_EQ(index.size(), model.size());
    }
  }
}

TEST(ValueIndexTest, AFewDistantIntegersTakeLittleMemory) {
  ValueIndex index(TypeId::kBigInt);
  Vector values(TypeId::kBigInt, kBatchRows);
  std::vector<uint32_t> ids(values.size());
  for (int64_t round = 0; round < 1000; ++round) {
    for (size_t row = 0; row < kBatchRows; ++row) {
      values.mutable_values<int64_t>()[row] = row % 2 == 0 ? 0 : round * 1000;
    }
    index.Intern(values, ids.data());
  }
  EXPECT_EQ(index.size(), 1000U);
  EXPECT_LT(index.bytes(), 200'000U);
}

// These are too sparse for a table by value when they come, and dense enough once they are known.
TEST(ValueIndexTest, AFrozenIndexKeepsItsTable) {
  Vector values(TypeId::kBigInt, kBatchRows);
  std::vector<uint32_t> expected(values.size());
  for (uint32_t row = 0; row < kBatchRows; ++row) {
    values.mutable_values<int64_t>()[row] = int64_t{3} * row;
    expected[row] = row;
  }
  for (const bool frozen : {true, false}) {
    ValueIndex index(TypeId::kBigInt);
    std::vector<uint32_t> ids(values.size());
    index.Intern(values, ids.data());
    const size_t bytes = index.bytes();
    if (frozen) index.Freeze();
    index.Intern(values, ids.data());
    EXPECT_EQ(ids, expected);
    EXPECT_EQ(index.bytes() == bytes, frozen);
  }
}

TEST(ValueIndexTest, LongStringsAreBorrowedOnlyFromALender) {
  for (const bool lends : {true, false}) {
    auto bytes = std::make_shared<const std::string>(1000, 'x');
    const std::weak_ptr<const std::string> watched = bytes;
    Vector kept;
    {
      Vector values(TypeId::kString, 100);
      for (size_t row = 0; row < values.size(); ++row) {
        values.mutable_values<std::string_view>()[row] = {bytes->data(), 10 * row};
      }
      lends ? values.BorrowFrom(std::move(bytes)) : values.Keep(std::move(bytes));
      ValueIndex index(TypeId::kString);
      std::vector<uint32_t> ids(values.size());
      index.Intern(values, ids.data());
      kept = index.values();
    }
    EXPECT_EQ(watched.expired(), !lends);
    for (size_t row = 0; row < 100; ++row)
      EXPECT_EQ(kept.Get(row), Value(std::string(10 * row, 'x')));
    kept = Vector();
    EXPECT_TRUE(watched.expired());
  }
}

}  // namespace
}  // namespace colonnade
