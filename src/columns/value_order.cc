#include "columns/value_order.h"

#include <algorithm>
#include <ranges>
#include <span>

namespace colonnade {
namespace {

// Most comparisons are settled by eight bytes that lie beside the place, and touch no string.
void SortStringPlaces(const std::string_view* values, std::span<uint32_t> places) {
  std::string_view common = values[places.front()];
  for (const uint32_t place : places) {
    common = {common.begin(), std::ranges::mismatch(common, values[place]).in1};
  }
  std::vector<std::pair<uint64_t, uint32_t>> keyed;
  keyed.reserve(places.size());
  for (const uint32_t place : places) {
    uint64_t word = 0;
    values[place].copy(reinterpret_cast<char*>(&word), sizeof word, common.size());
    keyed.emplace_back(__builtin_bswap64(word), place);
  }
  std::sort(keyed.begin(), keyed.end(), [values](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first : values[a.second] < values[b.second];
  });
  std::ranges::copy(keyed | std::views::values, places.begin());
}

}  // namespace

std::vector<uint32_t> AscendingPlaces(const Vector& values) {
  std::vector<uint32_t> places;
  places.reserve(values.size());
  for (uint32_t place = 0; place < values.size(); ++place) {
    if (!values.IsNull(place)) places.push_back(place);
  }
  WithPhysical(values.type().physical(), [&]<typename T>(T) {
    const T* all = values.values<T>();
    const auto less = [all](uint32_t a, uint32_t b) { return SqlLess(all[a], all[b]); };
    if (std::is_sorted(places.begin(), places.end(), less)) return;
    if constexpr (std::is_same_v<T, std::string_view>) {
      SortStringPlaces(all, places);
    } else {
      std::sort(places.begin(), places.end(), less);
    }
  });
  return places;
}

}  // namespace colonnade
