#include "tablespace/query/direct/groups.h"

#include <absl/hash/hash.h>

#include <algorithm>
#include <limits>

namespace colonnade::tablespace {
namespace {

constexpr uint32_t kNoGroup = std::numeric_limits<uint32_t>::max();
constexpr size_t kUsualGroups = 100;
// Clearing so many places costs about as much as hashing one row.
constexpr size_t kCombinationsPerRow = 64;

}  // namespace

Groups::Groups(std::span<const KeyColumn> key)
    : key_(key), known_(key.empty() ? 0 : kUsualGroups, ByKey{this}, ByKey{this}) {
  values_.reserve(kUsualGroups * key.size());
  if (key.empty()) assigned_.fill(0);
}

size_t Groups::ByKey::operator()(uint32_t group) const {
  size_t hash = 0;
  for (const Datum& value : groups->KeyOf(group)) {
    if (value.has_bytes()) {
      hash = absl::HashOf(hash, value.bytes());
    } else if (value.kind() == StorageClass::kReal) {
      hash = absl::HashOf(hash, value.real());
    } else {
      hash = absl::HashOf(hash, value.is_null() ? 0 : value.integer());
    }
  }
  return hash;
}

bool Groups::ByKey::operator()(uint32_t a, uint32_t b) const {
  return std::ranges::equal(groups->KeyOf(a), groups->KeyOf(b),
                            [](const Datum& x, const Datum& y) { return Compare(x, y) == 0; });
}

uint32_t Groups::Find(TableScan& scan, size_t row) {
  for (const KeyColumn& part : key_) values_.push_back(scan.At(part.column, row));
  const auto [group, added] = known_.insert(static_cast<uint32_t>(known_.size()));
  if (!added) values_.resize(values_.size() - key_.size());
  return *group;
}

bool Groups::PrepareCodes(TableScan& scan) {
  if (serial_ == scan.serial()) return true;
  size_t combinations = 1;
  for (const KeyColumn& part : key_) {
    const BlockValues* coded = scan.Read(part.column).coded();
    if (coded == nullptr) return false;
    combinations *= coded->column().code_count();
    if (combinations > scan.size() * kCombinationsPerRow) return false;
  }
  by_codes_.assign(combinations, kNoGroup);
  serial_ = scan.serial();
  return true;
}

const uint32_t* Groups::Assign(TableScan& scan) {
  const size_t rows = scan.size();
  uint32_t* assigned = assigned_.data();
  if (key_.empty()) return assigned;
  if (!PrepareCodes(scan)) {
    for (size_t row = 0; row < rows; ++row) assigned[row] = Find(scan, row);
    return assigned;
  }
  const uint32_t* combined = scan.Codes(*scan.Read(key_.front().column).coded());
  if (key_.size() > 1) combined = std::copy_n(combined, rows, assigned) - rows;
  for (const KeyColumn& part : key_.subspan(1)) {
    const BlockValues& coded = *scan.Read(part.column).coded();
    const auto count = static_cast<uint32_t>(coded.column().code_count());
    const uint32_t* codes = scan.Codes(coded);
    for (size_t row = 0; row < rows; ++row) assigned[row] = assigned[row] * count + codes[row];
  }
  uint32_t* by_codes = by_codes_.data();
  for (size_t row = 0; row < rows; ++row) {
    uint32_t& group = by_codes[combined[row]];
    if (group == kNoGroup) [[unlikely]] {
      group = Find(scan, row);
    }
    assigned[row] = group;
  }
  return assigned;
}

}  // namespace colonnade::tablespace
