#include "columns/segment.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <random>
#include <set>

#include "base/error.h"
#include "columns/row_mask.h"
#include "columns/segment_writer.h"
#include "columns/sorted_keys.h"

namespace colonnade {
namespace {

using Random = std::mt19937_64;

struct Shape {
  std::string name;
  Type type;
  std::function<Value(Random&, size_t row)> draw;
};

int64_t Below(Random& random, uint64_t bound) { return static_cast<int64_t>(random() % bound); }

// One for each way in which a column can be stored.
std::vector<Shape> Shapes() {
  const Type bigint = TypeId::kBigInt;
  const Type string = TypeId::kString;
  const Type timestamp = TypeId::kTimestamp;
  return {
      {"constant", bigint, [](Random&, size_t) { return int64_t{7}; }},
      {"all_null", string, [](Random&, size_t) { return Value(); }},
      {"range", bigint, [](Random& r, size_t) { return Below(r, 100) - 50; }},
      {"sparse", bigint, [](Random& r, size_t) { return Below(r, 9) * 1'000'003; }},
      {"extremes", bigint, [](Random& r, size_t) { return r() % 2 == 0 ? INT64_MIN : INT64_MAX; }},
      {"ascending", bigint, [](Random&, size_t row) { return static_cast<int64_t>(row) * 3; }},
      {"width_32", bigint, [](Random& r, size_t) { return Below(r, uint64_t{1} << 32) - 5; }},
      {"width_64", bigint, [](Random& r, size_t) { return static_cast<int64_t>(r()); }},
      {"few_doubles", TypeId::kDouble, [](Random& r, size_t) { return 0.5 * Below(r, 9); }},
      {"doubles", TypeId::kDouble, [](Random& r, size_t) { return 0.1 * Below(r, 1 << 30); }},
      {"seconds", timestamp,
       [](Random& r, size_t) { return Int128{Below(r, 1 << 30)} * 1'000'000'000; }},
      {"few_millis", timestamp,
       [](Random& r, size_t) { return Int128{Below(r, 50) - 9} * 1'000'000; }},
      {"far_nanos", timestamp, [](Random& r, size_t) { return Int128{r()} * 7; }},
      {"words", string, [](Random& r, size_t) { return std::string(r() % 20, 'x'); }},
      {"strings", string, [](Random& r, size_t) { return fmt::format("{:x}\xff", r()); }},
      {"few_numerals", string, [](Random& r, size_t) { return std::to_string(Below(r, 30) - 9); }},
      {"numerals", string, [](Random& r, size_t) { return std::to_string(Below(r, 1ULL << 40)); }},
      {"near_numerals", string,
       [](Random& r, size_t) {
         return std::array<std::string, 5>{"7", "07", "-0", "+7", ""}[r() % 5];
       }},
  };
}

std::string Encode(const Vector& values, std::optional<size_t> unique = std::nullopt) {
  SegmentWriter writer({&values.type(), 1}, unique);
  for (auto source = StreamOf({{values}, values.size()}); auto batch = source->Next();) {
    writer.Append(*batch);
  }
  return std::move(writer).Finish();
}

Vector Read(const Column& column, const Type& type, size_t batch, std::span<const uint32_t> rows) {
  if (!column.coded()) return column.ReadPlain(batch, rows, type);
  std::vector<uint32_t> all(kBatchRows);
  std::vector<uint32_t> picked(rows.size());
  column.ReadCodes(batch, all.data());
  column.PickCodes(batch, rows, picked.data());
  for (size_t i = 0; i < rows.size(); ++i) {
    if (picked[i] != all[rows[i]]) ADD_FAILURE() << "Two readings of row " << rows[i] << " differ";
  }
  return column.Dictionary(type).Take(picked);
}

// Reads every `step`th row.
void ExpectHolds(const Segment& segment, const Vector& values, uint32_t step) {
  for (size_t first = 0; first < values.size(); first += kBatchRows) {
    std::vector<uint32_t> rows;
    for (uint32_t i = 0; i < std::min(kBatchRows, values.size() - first); i += step)
      rows.push_back(i);
    const Vector read = Read(segment.column(0), values.type(), first / kBatchRows, rows);
    for (uint32_t& row : rows) row += first;
    const Vector taken = segment.column(0).Take(rows, values.type());
    for (size_t i = 0; i < rows.size(); ++i) {
      const Value expected = values.Get(rows[i]);
      if (read.Get(i) != expected || taken.Get(i) != expected) FAIL() << "Row " << rows[i];
    }
  }
}

Vector Draw(const Shape& shape, size_t rows, bool nulls, Random& random) {
  VectorBuilder values(shape.type);
  for (size_t row = 0; row < rows; ++row) {
    values.AppendValue(nulls && random() % 7 == 0 ? Value() : shape.draw(random, row));
  }
  return values.Finish();
}

TEST(Segment, GivesBackWhatItWasGiven) {
  Random random(1);
  for (const Shape& shape : Shapes()) {
    for (const size_t rows : {size_t{1}, size_t{300}, kBatchRows, kBlockRows + kBatchRows + 1}) {
      for (const bool nulls : {false, true}) {
        SCOPED_TRACE(fmt::format("{}, {} rows, nulls {}", shape.name, rows, nulls));
        const Vector values = Draw(shape, rows, nulls, random);
        const auto segment = Segment::InMemory(Encode(values));
        ASSERT_EQ(segment->rows(), rows);
        ExpectHolds(*segment, values, 1);
        ExpectHolds(*segment, values, 9);
      }
    }
  }
}

TEST(Segment, StoresNumeralsAsCompactlyAsNumbers) {
  VectorBuilder numbers(TypeId::kBigInt);
  VectorBuilder numerals(TypeId::kString);
  for (int64_t i = 0; i < 10'000; ++i) {
    numbers.Append(i * 7919 % 100'003);
    numerals.AppendValue(std::to_string(i * 7919 % 100'003));
  }
  EXPECT_EQ(Encode(numerals.Finish()).size(), Encode(numbers.Finish()).size());
}

TEST(Segment, NoDamagedByteGivesAWrongValue) {
  Random random(2);
  for (const Shape& shape : Shapes()) {
    const Vector values = Draw(shape, 40, true, random);
    const std::string bytes = Encode(values);
    for (size_t at = 0; at < bytes.size(); at += 1 + random() % 16) {
      SCOPED_TRACE(fmt::format("{}, byte {}", shape.name, at));
      std::string flipped = bytes;
      flipped[at] = static_cast<char>(flipped[at] ^ (1 << random() % 8));
      EXPECT_THROW(Segment::InMemory(bytes.substr(0, at)), Error);
      try {
        ExpectHolds(*Segment::InMemory(flipped), values, 1);
      } catch (const Error& error) {
        EXPECT_THAT(error.code(), testing::AnyOf(ErrorCode::kDamaged, ErrorCode::kUnsupported));
      }
    }
  }
}

TEST(SortedKeys, FindsWhatASortedListFinds) {
  Random random(3);
  for (const char* prefix : {"", "row"}) {
    const auto draw = [&] {
      const int64_t magnitude = Below(random, 1'000'000'000'000'000'000) >> (random() % 60);
      return prefix + std::to_string(random() % 4 == 0 ? -magnitude : magnitude);
    };
    std::set<std::string> present;
    while (present.size() < kBlockRows + 100) present.insert(draw());
    const std::vector<std::string> list(present.begin(), present.end());
    VectorBuilder column(TypeId::kString);
    for (const std::string& key : list) column.AppendValue(key);
    const auto segment = Segment::InMemory(Encode(column.Finish(), 0));
    const SortedKeys keys(*segment, 0);
    ASSERT_EQ(keys.all_integers(), *prefix == '\0');

    std::set<std::string> asked = {"", "00", "z", list.front(), list.back()};
    while (asked.size() < 2000)
      asked.insert(random() % 2 == 0 ? draw() : list[random() % list.size()]);
    std::vector<uint32_t> expected;
    for (const std::string& key : asked) {
      const size_t row = std::ranges::lower_bound(list, key) - list.begin();
      ASSERT_EQ(keys.LowerBound(key), row) << key;
      if (present.contains(key)) expected.push_back(row);
    }
    EXPECT_EQ(keys.Find(std::vector<std::string_view>(asked.begin(), asked.end())), expected);
  }
}

TEST(RowMask, AgreesWithASetAndLeavesEarlierVersionsAlone) {
  Random random(4);
  RowMask mask;
  std::set<uint32_t> model;
  for (int round = 0; round < 20; ++round) {
    std::vector<uint32_t> rows(300);
    for (uint32_t& row : rows) row = random() % (round % 2 == 0 ? kMaxSegmentRows : 1000);
    std::set<uint32_t> added;
    for (const uint32_t row : rows) {
      if (model.insert(row).second) added.insert(row);
    }
    const RowMask next = mask.With(rows);
    EXPECT_THAT(next.Since(mask), testing::ElementsAreArray(added));
    mask = round % 3 == 0 ? RowMask::Decode(next.Encode()) : next;
    EXPECT_EQ(mask.count(), model.size());
  }
  EXPECT_THAT(mask.Since({}), testing::ElementsAreArray(model));
}

}  // namespace
}  // namespace colonnade
