#include "filters/key_ranges.h"

#include <algorithm>
#include <utility>

namespace colonnade {
namespace {

bool EndsBefore(const KeyRange& a, const KeyRange& b) {
  return !a.end.empty() && (b.end.empty() || a.end < b.end);
}

}  // namespace

std::vector<KeyRange> Unite(std::vector<KeyRange> ranges) {
  std::ranges::sort(ranges, {}, &KeyRange::begin);
  std::vector<KeyRange> united;
  for (KeyRange& range : ranges) {
    if (united.empty() || (!united.back().end.empty() && united.back().end < range.begin)) {
      united.push_back(std::move(range));
    } else if (EndsBefore(united.back(), range)) {
      united.back().end = std::move(range.end);
    }
  }
  return united;
}

std::vector<KeyRange> Intersect(std::span<const KeyRange> a, std::span<const KeyRange> b) {
  std::vector<KeyRange> common;
  while (!a.empty() && !b.empty()) {
    if (EndsBefore(b.front(), a.front())) std::swap(a, b);
    KeyRange range = {std::max(a.front().begin, b.front().begin), a.front().end};
    if (range.end.empty() || range.begin < range.end) common.push_back(std::move(range));
    a = a.subspan(1);
  }
  return common;
}

}  // namespace colonnade
