#include "columns/value_order.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <span>

namespace colonnade {
namespace {

// Sorts by eight bytes that lie beside each place, and reads the values only where those tie.
template <typename T, typename Less>
void SortPlaces(const T* values, std::span<uint32_t> places, const Less& less) {
  size_t skipped = 0;
  if constexpr (std::is_same_v<T, std::string_view>) {
    std::string_view common = values[places.front()];
    for (const uint32_t place : places) {
      common = {common.begin(), std::ranges::mismatch(common, values[place]).in1};
    }
    skipped = common.size();
  }
  // The place is part of the key, so ties have one order, and no key equals the sort's padding.
  std::vector<hwy::uint128_t> keyed;
  keyed.reserve(places.size());
  for (const uint32_t place : places) {
    T value = values[place];
    if constexpr (std::is_same_v<T, std::string_view>) value.remove_prefix(skipped);
    keyed.push_back({.lo = place, .hi = OrderedBits(value)});
  }
  hwy::VQSort(keyed.data(), keyed.size(), hwy::SortAscending());
  std::ranges::transform(keyed, places.begin(), &hwy::uint128_t::lo);
  for (size_t begin = 0, end = 1; begin < keyed.size(); begin = end++) {
    while (end < keyed.size() && keyed[end].hi == keyed[begin].hi) ++end;
    if (end - begin > 1) std::ranges::sort(places.subspan(begin, end - begin), less);
  }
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
    if (!std::ranges::is_sorted(places, less)) SortPlaces(all, places, less);
  });
  return places;
}

}  // namespace colonnade
