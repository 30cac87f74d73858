// The segment format, with its bitmap indexes, nested values and masks. Every checksum is first
// made right, or hardly any input would get past them.

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <numeric>
#include <roaring/roaring.hh>

#include "base/checksum.h"
#include "base/coding.h"
#include "columns/bitmap_index.h"
#include "columns/row_mask.h"
#include "columns/segment_writer.h"
#include "columns/sorted_keys.h"
#include "fuzz/target.h"
#include "types/nested.h"

namespace colonnade::fuzz {
namespace {

using segment_format::Block;
using segment_format::ColumnHeader;
using segment_format::Region;
using segment_format::Trailer;

// Columns may share their bytes, so a short input can claim very many values.
constexpr size_t kMostColumnsRead = 4;
constexpr size_t kMostRowsTaken = 48;

template <typename Record, typename Change>
void ChangeEach(std::span<char> bytes, const Change& change) {
  for (; bytes.size() >= sizeof(Record); bytes = bytes.subspan(sizeof(Record))) {
    Record record;
    std::memcpy(&record, bytes.data(), sizeof(record));
    change(record);
    std::memcpy(bytes.data(), &record, sizeof(record));
  }
}

void MendChecksums(std::span<char> segment, bool is_index) {
  if (segment.size() < sizeof(Trailer)) return;
  const auto bytes_of = [&](const Region& region) {
    const bool inside =
        region.offset <= segment.size() && region.size <= segment.size() - region.offset;
    return inside ? segment.subspan(region.offset, region.size) : std::span<char>();
  };
  const auto mend = [&](Region& region) {
    region.checksum = Checksum({bytes_of(region).data(), bytes_of(region).size()});
  };
  ChangeEach<Trailer>(segment.last(sizeof(Trailer)), [&](Trailer& trailer) {
    Region headers{.size = uint64_t{trailer.columns} * sizeof(ColumnHeader)};
    headers.offset = segment.size() - sizeof(Trailer) - headers.size;
    ChangeEach<ColumnHeader>(bytes_of(headers), [&](ColumnHeader& header) {
      if (!is_index) MendChecksums(bytes_of(header.index), /*is_index=*/true);
      ChangeEach<Block>(bytes_of(header.blocks), [&](Block& block) { mend(block.region); });
      for (Region* region : {&header.blocks, &header.dictionary.region, &header.index}) {
        mend(*region);
      }
    });
    mend(headers);
    trailer.checksum = headers.checksum + trailer.rows;
  });
}

// One of each physical form, in their order.
const std::array<Type, 4> kPhysicalTypes = {TypeId::kBigInt, TypeId::kDouble, TypeId::kTimestamp,
                                            TypeId::kString};

Type NestedType() {
  const Type choice = Type::Nested(TypeId::kUnion, {{"", TypeId::kDouble}, {"", TypeId::kInt}});
  return Type::Map(TypeId::kString, Type::Nested(TypeId::kStruct, {{"a", Type::Array(choice)}}));
}

void UnnestAll(const Vector& values) {
  if (!values.type().is_nested()) return;
  for (const Vector& child : Unnest(values).children) UnnestAll(child);
}

void RequireSameValues(const Vector& a, const Vector& b, const char* claim) {
  WithPhysical(a.type().physical(), [&]<typename T>(T) {
    for (size_t i = 0; i < a.size(); ++i) {
      Require(a.IsNull(i) == b.IsNull(i) &&
                  (a.IsNull(i) || SqlEqual(a.values<T>()[i], b.values<T>()[i])),
              claim);
    }
  });
}

// Reads some rows of a batch in each way that there is, and returns them.
Vector ReadBatch(const Column& column, const Type& type, size_t batch, size_t segment_rows) {
  const size_t count = std::min(kBatchRows, segment_rows - batch * kBatchRows);
  std::vector<uint32_t> rows(std::min(count, kMostRowsTaken));
  std::iota(rows.begin(), rows.end(), count - rows.size());
  Vector scanned;
  if (column.coded()) {
    std::vector<uint32_t> codes(kBatchRows);
    column.ReadCodes(batch, codes.data());
    Require(std::ranges::max(codes) < column.code_count(), "each code is in the dictionary");
    codes.resize(rows.size());
    column.PickCodes(batch, rows, codes.data());
    scanned = column.Dictionary(type).Take(codes);
  } else {
    scanned = column.ReadPlain(batch, std::nullopt, type).Take(rows);
    RequireSameValues(scanned, column.ReadPlain(batch, rows, type), "picked rows are the batch's");
  }
  for (uint32_t& row : rows) row += batch * kBatchRows;
  RequireSameValues(scanned, column.Take(rows, type), "fetched rows are the scanned ones");
  return scanned;
}

void SearchIndex(const Segment& bins, const Vector& values, size_t rows) {
  const BitmapIndex index(bins, values.type(), rows);
  const BitmapIndex::Bins found = index.Find(values.Get(0), values.Get(values.size() - 1));
  index.CountRows(found);
  for (uint32_t bin = found.begin; bin < std::min(found.end, found.begin + 3); ++bin) {
    const roaring::Roaring bitmap = index.Rows(std::array{found.begin, bin});
    Require(bitmap.isEmpty() || bitmap.maximum() < rows, "an index names rows of its segment");
  }
}

void ReadColumn(const Segment& segment, size_t index) {
  const Column& column = segment.column(index);
  const Type& type = kPhysicalTypes.at(static_cast<size_t>(column.header().physical));
  for (size_t block = 0; block < segment.blocks(); ++block) column.zone(block);
  const Vector values = ReadBatch(column, type, 0, segment.rows());
  if (segment.rows() > kBatchRows) {
    ReadBatch(column, type, (segment.rows() - 1) / kBatchRows, segment.rows());
  }
  // A table's schema may say otherwise than its segment.
  for (const Type& other : kPhysicalTypes) {
    if (other != type) Accepts([&] { column.Take(std::array{0U}, other).Get(0); });
  }
  if (column.index() != nullptr && CanIndex(type)) {
    Accepts([&] { SearchIndex(*column.index(), values, segment.rows()); });
  }
  if (type.physical() != Physical::kBytes) return;
  static const Type nested = NestedType();
  Accepts([&] { UnnestAll(values.As(nested)); });
  const SortedKeys keys(segment, index);
  keys.LowerBound(keys.At(segment.rows() / 2));
  keys.Find(std::array<std::string_view, 3>{"-5", "17", "key"});
}

void CheckMask(std::string_view bytes) {
  RowMask mask;
  if (!Accepts([&] { mask = RowMask::Decode(bytes); })) return;
  Require(RowMask::Decode(mask.Encode()).count() == mask.count(), "a mask reads back");
}

void RunSegment(std::string_view input) {
  if (input.size() < sizeof(Trailer)) return CheckMask(input);
  const auto bytes = std::make_shared<std::vector<char>>(input.begin(), input.end());
  MendChecksums(*bytes, /*is_index=*/false);
  Accepts([&] {
    const Segment segment(bytes, {bytes->data(), bytes->size()}, "fuzzed");
    for (size_t i = 0; i < std::min(segment.column_count(), kMostColumnsRead); ++i) {
      if (segment.rows() > 0) Accepts([&] { ReadColumn(segment, i); });
    }
  });
}

std::string EncodeColumn(const Type& type, size_t rows, bool indexed,
                         const std::function<Value(int64_t row)>& value_of) {
  VectorBuilder values(type);
  for (size_t row = 0; row < rows; ++row) values.AppendValue(value_of(row));
  SegmentWriter writer({&type, 1}, std::nullopt, std::vector<size_t>(indexed ? 1 : 0));
  writer.Append({{values.Finish()}, rows});
  return std::move(writer).Finish();
}

Value NestedValue(int64_t row) {
  std::string choice, array, fields, map;
  AppendIntegerItem(choice, row % 2);
  row % 2 == 0 ? AppendFloatingItem(choice, 0.5) : AppendIntegerItem(choice, -row);
  AppendNestedItem(array, choice);
  AppendNestedItem(fields, array);
  AppendTextItem(map, "k\1");
  AppendNestedItem(map, fields);
  return map;
}

std::vector<std::string> SegmentSeeds() {
  const auto& [integer, real, wide, text] = kPhysicalTypes;
  const std::vector<std::pair<Type, Value (*)(int64_t)>> kinds = {
      {integer, [](int64_t i) -> Value { return i; }},
      {integer, [](int64_t i) -> Value { return i * 9; }},
      {integer, [](int64_t i) -> Value { return i << 40; }},
      {real, [](int64_t i) -> Value { return 0.5 * i; }},
      {wide, [](int64_t i) -> Value { return Int128{i} * 1000; }},
      {wide, [](int64_t i) -> Value { return Int128{i} << 100; }},
      {text, [](int64_t i) -> Value { return std::to_string(i + 10); }},
      {text, [](int64_t i) -> Value { return fmt::format("k{}", i); }},
      {text, NestedValue},
  };
  std::vector<std::string> seeds = {RowMask().With(std::array{3U, 70'000U}).Encode()};
  for (const auto& [type, make] : kinds) {
    seeds.push_back(EncodeColumn(type, 4, false, make));
    seeds.push_back(EncodeColumn(type, 4, false, [&](int64_t i) { return i ? make(i) : Value(); }));
    seeds.push_back(
        EncodeColumn(type, 12, false, [&](int64_t i) { return i ? make(i % 3) : Value(); }));
  }
  const auto mostly_one = [](int64_t i) { return i < 2 ? i - 2 : int64_t{7}; };
  seeds.push_back(EncodeColumn(integer, 60, /*indexed=*/true, mostly_one));
  seeds.push_back(EncodeColumn(text, 40, true, [](int64_t i) { return i < 2 ? "a" : "b"; }));
  seeds.push_back(EncodeColumn(integer, kBlockRows + 1, false, [](int64_t) { return Value(); }));
  seeds.push_back(EncodeColumn(integer, kBlockRows + 1, false,
                               [](int64_t i) { return i / int64_t{kBlockRows}; }));
  return seeds;
}

}  // namespace

const Target kSegment = {"segment", RunSegment, SegmentSeeds};

}  // namespace colonnade::fuzz
