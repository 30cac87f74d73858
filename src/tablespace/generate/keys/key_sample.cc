#include "tablespace/generate/keys/key_sample.h"

#include <algorithm>

#include "tablespace/generate/keys/key_maker.h"
#include "types/utf8.h"

namespace colonnade::tablespace::generate {
namespace {

constexpr size_t kSampleKeys = 100'000;
// A bound need not be a whole key, and this limits the sample's memory.
constexpr size_t kMaxBoundChars = 200;

}  // namespace

void KeySample::Add(size_t source, std::span<const uint64_t> lines, const Vector& keys) {
  const std::scoped_lock lock(mutex_);
  for (size_t row = 0; row < lines.size(); ++row) {
    ranked_.emplace_back(RankOf(source, lines[row]), FirstChars(KeyAt(keys, row), kMaxBoundChars));
  }
  if (ranked_.size() >= kSampleKeys + kSampleKeys / 4) Trim();
}

void KeySample::Trim() {
  if (ranked_.size() <= kSampleKeys) return;
  std::nth_element(ranked_.begin(), ranked_.begin() + kSampleKeys - 1, ranked_.end());
  ranked_.resize(kSampleKeys);
  worst_rank_ = ranked_.back().first;
}

PartitionMap KeySample::Ranges(size_t partitions) {
  const std::scoped_lock lock(mutex_);
  Trim();
  std::vector<std::string_view> keys;
  for (const auto& [rank, key] : ranked_) keys.push_back(key);
  std::ranges::sort(keys);

  const size_t step = std::max<size_t>(keys.size() / partitions, 1);
  std::vector<std::string> bounds;
  auto rest = keys.begin();  // The first key above the last bound.
  while (bounds.size() + 1 < partitions && rest != keys.end()) {
    const auto bound = std::max(rest, keys.begin() + (bounds.size() + 1) * step - 1);
    const auto [first, after] = std::ranges::equal_range(keys, *bound);
    if (after != keys.end()) {
      bounds.emplace_back(*bound);
    } else if (first != rest) {
      // The greatest key would leave the last range empty.
      bounds.emplace_back(first[-1]);
    }
    rest = after;
  }
  return PartitionMap::FromBounds(bounds);
}

}  // namespace colonnade::tablespace::generate
