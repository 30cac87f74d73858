#pragma once

#include <absl/container/flat_hash_set.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tablespace/query/scan/table_scan.h"

namespace colonnade::tablespace {

// Numbers the groups of a scan's rows from 0, in order of first sight. With no key there is one
// group from the start. Requires that each column of the key has one storage class.
class Groups {
 public:
  explicit Groups(std::span<const KeyColumn> key);
  Groups(const Groups&) = delete;
  Groups& operator=(const Groups&) = delete;

  // The group of each row of the scan's chunk. Valid until the next call.
  const uint32_t* Assign(TableScan& scan);

  size_t size() const { return key_.empty() ? 1 : known_.size(); }
  std::span<const Datum> KeyOf(uint32_t group) const {
    return {values_.data() + group * key_.size(), key_.size()};
  }

 private:
  // The hash and the equality of groups' keys.
  struct ByKey {
    size_t operator()(uint32_t group) const;
    bool operator()(uint32_t a, uint32_t b) const;

    const Groups* groups;
  };

  uint32_t Find(TableScan& scan, size_t row);
  // Whether `by_codes_` serves the scan's segment.
  bool PrepareCodes(TableScan& scan);

  std::span<const KeyColumn> key_;
  std::vector<Datum> values_;
  absl::flat_hash_set<uint32_t, ByKey, ByKey> known_;
  // The group of each combination of codes that has occurred in one segment, so that only its first
  // row is hashed.
  std::vector<uint32_t> by_codes_;
  uint64_t serial_ = 0;
  std::array<uint32_t, kBatchRows> assigned_;
};

}  // namespace colonnade::tablespace
