#include "tablespace/query/virtual/lookups.h"

#include <absl/hash/hash.h>
#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include <algorithm>
#include <limits>

namespace colonnade::tablespace {
namespace {

// Building one costs about as much as this many scans.
constexpr size_t kScansBeforeLookup = 8;

// In the high half. It is the same for any two values that some comparison takes for equal.
uint64_t LooseHash(const Datum& value) {
  double number = 0;
  if (value.is_number()) {
    number =
        value.kind() == StorageClass::kReal ? value.real() : static_cast<double>(value.integer());
  } else if (value.has_bytes() && !absl::SimpleAtod(value.bytes(), &number)) {
    return absl::HashOf(absl::AsciiStrToLower(absl::StripAsciiWhitespace(value.bytes()))) << 32;
  }
  return absl::HashOf(number) << 32;
}

}  // namespace

std::vector<uint64_t> Lookups::Build(const StoredRun& run, uint32_t column) {
  std::vector<uint64_t> entries;
  entries.reserve(run.rows());
  for (size_t segment = 0; segment < run.segment_count(); ++segment) {
    budget_.CheckTime();
    const ColumnReader& reader = run.Read(segment, column);
    const uint64_t first = run.first_row(segment);
    for (uint64_t position = first; position < run.first_row(segment + 1); ++position) {
      const Datum value = reader.At(position - first);
      if (!value.is_null()) entries.push_back(LooseHash(value) | position);
    }
  }
  std::ranges::sort(entries);
  return entries;
}

void Lookups::Find(const StoredTable& table, uint32_t column, const Datum& value,
                   RowRanges& ranges) {
  Lookup& lookup = lookups_[{&table, column}];
  if (lookup.asked <= kScansBeforeLookup) {
    const uint64_t rows = table.run().rows();
    if (rows > std::numeric_limits<uint32_t>::max() ||
        bytes_ + rows * sizeof(uint64_t) > budget_.limits().memory_bytes ||
        lookup.asked++ < kScansBeforeLookup) {
      return;
    }
    lookup.entries = Build(table.run(), column);
    bytes_ += rows * sizeof(uint64_t);
  }
  ranges.clear();
  const uint64_t hash = LooseHash(value);
  for (auto entry = std::ranges::lower_bound(lookup.entries, hash);
       entry != lookup.entries.end() && *entry >> 32 == hash >> 32; ++entry) {
    const uint64_t position = *entry - hash;
    if (ranges.empty() || ranges.back().end != position) ranges.push_back({position, position});
    ++ranges.back().end;
  }
}

}  // namespace colonnade::tablespace
