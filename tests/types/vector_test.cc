#include "types/vector.h"

#include <gtest/gtest.h>

#include <vector>

namespace colonnade {
namespace {

TEST(RepeatedVector, IsSharedUntilItIsWritten) {
  const Vector sevens = Vector::Repeat(TypeId::kInt, int64_t{7}, 4);
  const std::vector<uint32_t> rows{3, 0, 3};
  Vector written = sevens.Take(rows);
  Vector nulled = written;
  Vector merged = written;
  EXPECT_EQ(written.values<int64_t>(), sevens.values<int64_t>());

  written.mutable_values<int64_t>()[1] = 8;
  nulled.mutable_nulls()[1] = 1;
  merged.AddNulls(nulled);
  for (const Vector& changed : {written, nulled, merged}) {
    EXPECT_FALSE(changed.repeats());
    EXPECT_EQ(changed.Get(0), Value(int64_t{7}));
    EXPECT_NE(changed.Get(1), Value(int64_t{7}));
  }
  EXPECT_EQ(sevens.Get(1), Value(int64_t{7}));
}

TEST(RepeatedVector, KeepsItsTextAtAnyLength) {
  for (const size_t size : {0, 1, 2, 5}) {
    const Vector taken =
        Vector::Repeat(TypeId::kString, "abc", 2).Take(std::vector<uint32_t>(size));
    EXPECT_EQ(taken.ByteSize(), size * (sizeof(std::string_view) + 3));
    for (size_t row = 0; row < size; ++row) EXPECT_EQ(taken.Get(row), Value("abc"));
  }
}

}  // namespace
}  // namespace colonnade
