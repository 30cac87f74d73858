#include "columns/bitmap_index.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <roaring/roaring.hh>

#include "base/error.h"
#include "columns/segment_writer.h"
#include "columns/value_order.h"

namespace colonnade {
namespace {

enum BinField : uint8_t { kLowestValue, kRowsSoFar, kBitmap, kBinFields };

// Rare values share a bin up to this many rows. Fewer would cost more in bitmap headers than in
// rows, and more would be read only to be rejected.
constexpr size_t kSharedBinRows = 32;

struct Binning {
  static constexpr uint32_t kNoBin = UINT32_MAX;

  std::vector<uint32_t> bin_of_entry;
  std::vector<uint32_t> lowest_entry;  // Of each bin.
  std::vector<uint32_t> bin_rows;
};

// `entry_rows` says how many rows each of the values stands for.
template <typename T>
Binning CutIntoBins(const Vector& vector, std::span<const uint32_t> entry_rows) {
  const std::span values(vector.values<T>(), vector.size());
  const std::vector<uint32_t> entries = AscendingPlaces(vector);
  Binning bins{std::vector(values.size(), Binning::kNoBin)};
  for (size_t first = 0, end = 0; first < entries.size(); first = end) {
    uint32_t rows = 0;
    while (end < entries.size() && values[entries[end]] == values[entries[first]]) {
      rows += entry_rows[entries[end++]];
    }
    if (first == 0 || bins.bin_rows.back() + rows > kSharedBinRows) {
      bins.lowest_entry.push_back(entries[first]);
      bins.bin_rows.push_back(0);
    }
    bins.bin_rows.back() += rows;
    for (size_t i = first; i < end; ++i) bins.bin_of_entry[entries[i]] = bins.bin_rows.size() - 1;
  }
  return bins;
}

std::string_view SerialisedBitmap(std::span<const uint32_t> rows, StringHeap& heap) {
  roaring::Roaring bitmap(rows.size(), rows.data());
  bitmap.runOptimize();
  char* bytes = heap.Allocate(bitmap.getSizeInBytes());
  return {bytes, bitmap.write(bytes)};
}

[[noreturn]] void FailDamagedIndex() {
  Fail(ErrorCode::kDamaged, "A segment's bitmap index is damaged");
}

roaring::Roaring ReadBitmap(std::string_view bytes, size_t rows) {
  auto* read = roaring::api::roaring_bitmap_portable_deserialize_safe(bytes.data(), bytes.size());
  if (read == nullptr) FailDamagedIndex();
  roaring::Roaring bitmap(read);
  if (!roaring::api::roaring_bitmap_internal_validate(&bitmap.roaring, nullptr) ||
      bitmap.maximum() >= rows) {
    FailDamagedIndex();
  }
  return bitmap;
}

}  // namespace

bool CanIndex(const Type& type) {
  return type.physical() != Physical::kDouble && !type.is_nested();
}

std::string BuildBitmapIndex(const Vector& values, std::span<const uint32_t> codes) {
  const size_t rows = codes.empty() ? values.size() : codes.size();
  std::vector<uint32_t> entry_rows(values.size(), codes.empty() ? 1 : 0);
  for (const uint32_t code : codes) ++entry_rows[code];
  Binning bins;
  WithPhysical(values.type().physical(), [&]<typename T>(T) {
    if constexpr (!std::is_same_v<T, double>) bins = CutIntoBins<T>(values, entry_rows);
  });
  const size_t bin_count = bins.bin_rows.size();
  if (bin_count == 0) return {};

  std::vector<uint32_t> ends(bin_count);
  std::exclusive_scan(bins.bin_rows.begin(), bins.bin_rows.end(), ends.begin(), 0U);
  std::vector<uint32_t> rows_by_bin(rows);
  for (uint32_t row = 0; row < rows; ++row) {
    const uint32_t bin = bins.bin_of_entry[codes.empty() ? row : codes[row]];
    if (bin != Binning::kNoBin) rows_by_bin[ends[bin]++] = row;
  }

  Vector rows_so_far(TypeId::kBigInt, bin_count);
  std::ranges::copy(ends, rows_so_far.mutable_values<int64_t>());
  Vector bitmaps(TypeId::kBinary, bin_count);
  for (size_t bin = 0; bin < bin_count; ++bin) {
    const auto held = std::span(rows_by_bin).first(ends[bin]).last(bins.bin_rows[bin]);
    bitmaps.mutable_values<std::string_view>()[bin] =
        held.size() * BitmapIndex::kMinRowsPerIndexed <= rows
            ? SerialisedBitmap(held, bitmaps.heap())
            : "";
  }
  SegmentWriter writer(std::vector{values.type(), rows_so_far.type(), bitmaps.type()},
                       kLowestValue);
  writer.Append({{values.Take(bins.lowest_entry), rows_so_far, bitmaps}, bin_count});
  return std::move(writer).Finish();
}

BitmapIndex::BitmapIndex(const Segment& bins, const Type& type, size_t rows)
    : bins_(bins), type_(type), rows_(rows) {
  if (bins.column_count() != kBinFields) FailDamagedIndex();
}

uint32_t BitmapIndex::BinsStartingBy(const Value& value) const {
  // Probes that are read together wait for memory together.
  constexpr size_t kProbes = 16;
  size_t begin = 0;
  size_t end = bins_.rows();
  while (begin < end) {
    std::array<uint32_t, kProbes> probes;
    const size_t count = std::min(kProbes, end - begin);
    for (size_t i = 0; i < count; ++i) probes[i] = begin + (end - begin) * (i + 1) / (count + 1);
    const Vector lowest = bins_.column(kLowestValue).Take({probes.data(), count}, type_);
    const size_t passed = WithPhysical(type_.physical(), [&]<typename T>(T) -> size_t {
      using Held = std::conditional_t<std::is_same_v<T, std::string_view>, std::string, T>;
      const T* values = lowest.values<T>();
      return std::upper_bound(values, values + count, T(std::get<Held>(value))) - values;
    });
    if (passed < count) end = probes[passed];
    if (passed > 0) begin = probes[passed - 1] + 1;
  }
  return static_cast<uint32_t>(begin);
}

BitmapIndex::Bins BitmapIndex::Find(const Value& low, const Value& high) const {
  const Value unbounded;
  const uint32_t end = high == unbounded ? bins_.rows() : BinsStartingBy(high);
  if (low == unbounded) return {0, end};
  const uint32_t first = std::max(low == high ? end : BinsStartingBy(low), 1U) - 1;
  // A value that is absent must not bring all the rows of the frequent one before it.
  const std::optional<Vector> sole = SoleValues({&first, 1});
  return {sole && sole->Get(0) < low ? first + 1 : first, end};
}

std::optional<Vector> BitmapIndex::SoleValues(std::span<const uint32_t> bins) const {
  const auto is_shared = [&](uint32_t bin) { return CountRows({bin, bin + 1}) <= kSharedBinRows; };
  if (bins.empty() || std::ranges::any_of(bins, is_shared)) return std::nullopt;
  return bins_.column(kLowestValue).Take(bins, type_);
}

size_t BitmapIndex::RowsBefore(uint32_t bin) const {
  if (bin == 0) return 0;
  const uint32_t previous = bin - 1;
  return *bins_.column(kRowsSoFar).Take({&previous, 1}, TypeId::kBigInt).values<int64_t>();
}

size_t BitmapIndex::CountRows(Bins bins) const {
  return RowsBefore(bins.end) - RowsBefore(bins.begin);
}

roaring::Roaring BitmapIndex::Rows(std::span<const uint32_t> bins) const {
  const Vector stored = bins_.column(kBitmap).Take(bins, TypeId::kBinary);
  std::vector<roaring::Roaring> bitmaps;
  for (const std::string_view bytes : std::span(stored.values<std::string_view>(), bins.size())) {
    bitmaps.push_back(ReadBitmap(bytes, rows_));
  }
  if (bitmaps.size() == 1) return std::move(bitmaps.front());
  std::vector<const roaring::Roaring*> all(bitmaps.size());
  std::ranges::transform(bitmaps, all.begin(), [](const auto& bitmap) { return &bitmap; });
  return roaring::Roaring::fastunion(all.size(), all.data());
}

}  // namespace colonnade
