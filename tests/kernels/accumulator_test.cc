// The cases that only very many rows or groups reach. Random queries cover the rest.

#include <gtest/gtest.h>

#include <array>
#include <numeric>
#include <random>
#include <set>

#include "base/error.h"
#include "kernels/distinct.h"
#include "kernels/extreme.h"
#include "kernels/tally.h"

namespace colonnade {
namespace {

Aggregate Call(const char* name, const Type& type, bool distinct = false) {
  return {name, {MakeColumn(0, TypeId::kBigInt)}, distinct, type};
}

Type Wide() { return Type::Decimal(Type::kMaxPrecision, 0); }

TEST(Tally, CellsThatFillUpOrWrapLoseNothing) {
  constexpr std::array<uint32_t, 2> kGroups = {0, 1};
  constexpr int kRounds = 2500;
  for (const int64_t magnitude : {int64_t{2'097'151}, int64_t{-2'097'152}, INT64_MAX, INT64_MIN}) {
    Vector values = Vector::Repeat(TypeId::kBigInt, magnitude, kBatchRows);
    std::vector<uint32_t> groups(kBatchRows, 1);
    groups[7] = 0;
    std::fill_n(values.mutable_nulls(), kBatchRows / 2, 1);
    Tally total(true, 0);
    total.Resize(2);
    for (int thread = 0; thread < 2; ++thread) {
      Tally own(true, 0);
      own.Resize(2);
      for (int round = 0; round < kRounds; ++round) own.Add({kBatchRows, groups.data()}, {values});
      own.Resize(1000);
      total.Merge(own, kGroups, kGroups);
    }
    const int64_t present = int64_t{kRounds} * kBatchRows;
    const Vector sums = total.Finish(Call("sum", Wide()), kGroups);
    EXPECT_TRUE(sums.IsNull(0));
    EXPECT_TRUE(sums.Get(1) == Value(Int128{magnitude} * present)) << magnitude;
    EXPECT_EQ(total.Finish(Call("count", TypeId::kBigInt), kGroups).values<int64_t>()[1], present);
    const Vector rows = total.Finish({.name = "count", .type = TypeId::kBigInt}, kGroups);
    EXPECT_EQ(rows.values<int64_t>()[0], 2 * kRounds);
    EXPECT_EQ(rows.values<int64_t>()[1], 2 * present - int64_t{2} * kRounds);
  }
}

TEST(Tally, AnOverflowFailsOnlyItsOwnGroup) {
  constexpr std::array<uint32_t, 3> kGroups = {0, 1, 1};
  Tally tally(true, 2);
  tally.Add({kGroups.size(), kGroups.data()}, {Vector::Repeat(Wide(), Int128{1} << 126, 3)});
  const Aggregate sum = Call("sum", Wide());
  EXPECT_TRUE(tally.Finish(sum, std::span(kGroups).first(1)).Get(0) == Value(Int128{1} << 126));
  EXPECT_THROW(tally.Finish(sum, kGroups), Error);
}

TEST(Extreme, AgreesWithAModelOverRunsThatOverlap) {
  constexpr uint32_t kGroupCount = 7;
  constexpr uint32_t kValues = 3000;
  std::mt19937 random(1);
  std::vector<uint32_t> all(kGroupCount);
  std::iota(all.begin(), all.end(), 0);
  for (int round = 0; round < 200; ++round) {
    const bool greatest = round % 2 == 0;
    const Aggregate call = Call(greatest ? "max" : "min", TypeId::kBigInt);
    const auto extreme = MakeExtremeAccumulator(call);
    extreme->Resize(kGroupCount);
    std::vector<std::set<int64_t>> model(kGroupCount);
    for (int part = 0; part < 4; ++part) {
      const int64_t first = static_cast<int64_t>(random() % 3) * (part < 2 ? 1 : 4000) - 2;
      Vector run(TypeId::kBigInt, kValues + 1);
      std::iota(run.mutable_values<int64_t>(), run.mutable_values<int64_t>() + kValues, first);
      run.mutable_nulls()[kValues] = 1;
      const size_t rows = 1 + random() % kBatchRows;
      std::vector<uint32_t> groups(kBatchRows);
      std::vector<uint32_t> codes(kBatchRows);
      for (size_t i = 0; i < kBatchRows; ++i) {
        groups[i] = random() % kGroupCount;
        // Group 0 has only NULLs, and group 1 only the run's two ends.
        codes[i] = groups[i] == 0 ? kValues : random() % (kValues + 1);
        if (groups[i] == 1) codes[i] = codes[i] % 2 * (kValues - 1);
        if (i < rows && codes[i] < kValues) model[groups[i]].insert(first + codes[i]);
      }
      extreme->Add({rows, groups.data()}, {run, codes.data(), first});
    }
    const Vector found = extreme->Finish(call, all);
    for (const uint32_t group : all) {
      const std::set<int64_t>& seen = model[group];
      const Value best = seen.empty() ? Value() : greatest ? *seen.rbegin() : *seen.begin();
      ASSERT_TRUE(found.Get(group) == best) << round << ' ' << group;
    }
  }
}

TEST(Distinct, AgreesWithASetAsItsMatrixOutgrowsItself) {
  constexpr uint32_t kGroupCount = 30'000;
  std::mt19937 random(1);
  const Aggregate count = Call("count", TypeId::kBigInt, true);
  const std::array halves = {MakeDistinctAccumulator(count), MakeDistinctAccumulator(count)};
  std::vector<std::set<int64_t>> model(kGroupCount);
  for (uint32_t round = 1; round <= 40; ++round) {
    Vector values(TypeId::kBigInt, kBatchRows);
    std::vector<uint32_t> groups(kBatchRows);
    for (size_t i = 0; i < kBatchRows; ++i) {
      groups[i] = random() % (random() % 2 == 0 ? 3 : kGroupCount);
      values.mutable_values<int64_t>()[i] =
          static_cast<int64_t>(random() % (uint64_t{round} * 300));
      model[groups[i]].insert(values.values<int64_t>()[i]);
    }
    Accumulator& half = *halves[round % 7 == 0 ? 0 : 1];
    half.Resize(kGroupCount);
    half.Add({kBatchRows, groups.data()}, {values});
  }
  std::vector<uint32_t> all(kGroupCount);
  std::iota(all.begin(), all.end(), 0);
  halves[0]->Merge(*halves[1], all, all);
  halves[0]->Seal(count);
  const Vector counts = halves[0]->Finish(count, all);
  for (const uint32_t group : all) ASSERT_EQ(counts.values<int64_t>()[group], model[group].size());
}

}  // namespace
}  // namespace colonnade
