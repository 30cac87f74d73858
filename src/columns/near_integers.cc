#include "columns/near_integers.h"

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "types/map.h"

namespace colonnade {

void IntegerBounds::Cover(const Vector& integers) {
  *this = Vectorised([before = *this, values = integers.values<int64_t>(), nulls = integers.nulls(),
                      count = integers.size()] {
    int64_t low = before.min;
    int64_t high = before.max;
    if (nulls == nullptr) {
      for (size_t i = 0; i < count; ++i) {
        low = std::min(low, values[i]);
        high = std::max(high, values[i]);
      }
    } else {
      for (size_t i = 0; i < count; ++i) {
        const int64_t absent = -int64_t{nulls[i]};
        low = std::min(low, (values[i] & ~absent) | (INT64_MAX & absent));
        high = std::max(high, (values[i] & ~absent) | (INT64_MIN & absent));
      }
    }
    return IntegerBounds{low, high};
  });
}

NearIntegers::NearIntegers(const IntegerBounds& bounds, const Vector& known)
    : places_(2 * bounds.spread() + 1),
      first_(static_cast<uint64_t>(bounds.min) - bounds.spread() / 2),
      table_(Buffer<uint32_t>::Zeroed(places_ + 1)) {
  std::vector<uint32_t> places(known.size());
  FindPlaces(known, places.data());
  for (uint32_t number = 0; const uint32_t place : places) table_[place] = ++number;
}

bool NearIntegers::Holds(const IntegerBounds& bounds) const {
  const uint64_t start = static_cast<uint64_t>(bounds.min) - first_;
  return start < places_ && bounds.spread() < places_ - start;
}

void NearIntegers::FindPlaces(const Vector& values, uint32_t* places) const {
  Fill(places, values.size(),
       [in = values.values<uint64_t>(), first = first_](size_t i) { return in[i] - first; });
  if (const uint8_t* nulls = values.nulls()) {
    Fill(places, values.size(), [=, of_null = static_cast<uint32_t>(places_)](size_t i) {
      const uint32_t place = places[i];
      return nulls[i] != 0 ? of_null : place;
    });
  }
}

void NearIntegers::Intern(const Vector& values, uint32_t* ids, VectorBuilder& known) {
  const size_t count = values.size();
  // Each place waits in that of its id.
  FindPlaces(values, ids);
  uint32_t* table = table_.data();
  size_t row = 0;
  for (; row < count && table[ids[row]] != 0; ++row) ids[row] = table[ids[row]] - 1;
  if (row == count) return;

  // Whether a value is new cannot be predicted, so this has no branch.
  const auto fresh = std::make_unique_for_overwrite<uint32_t[]>(count - row);
  const auto before = static_cast<uint32_t>(known.size());
  uint32_t added = 0;
  for (; row < count; ++row) {
    const uint32_t found = table[ids[row]];
    const uint32_t is_new = found == 0 ? 1 : 0;
    fresh[added] = static_cast<uint32_t>(row);
    added += is_new;
    const uint32_t number = found | ((before + added) & -is_new);
    table[std::exchange(ids[row], number - 1)] = number;
  }
  known.AppendAll(values.Take({fresh.get(), added}));
}

}  // namespace colonnade
