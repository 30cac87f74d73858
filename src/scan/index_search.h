#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "scan/row_scan.h"

namespace colonnade {

class PartSearch;

// What partition values and bitmap indexes say of the rows of one part that pass a scan's filter.
class PartCandidates {
 public:
  PartCandidates(const TablePart& part, std::shared_ptr<const PartSearch> search, ExprPtr untested)
      : part_(&part), search_(std::move(search)), untested_(std::move(untested)) {}

  const TablePart& part() const { return *part_; }
  size_t expected_rows() const;
  // Reads the bitmaps. The rows are live and ascend, and all that pass are among them.
  std::vector<uint32_t> Rows() const;
  // The terms of the filter that those may still fail, or nullptr.
  const ExprPtr& untested() const { return untested_; }

 private:
  const TablePart* part_;
  std::shared_ptr<const PartSearch> search_;
  ExprPtr untested_;
};

// In table order. Returns nothing if the rows would be so many that scanning is faster. The scan's
// table must outlive the result.
std::optional<std::vector<PartCandidates>> SearchIndexes(const ScanSource& source,
                                                         const ScanContext& context);

}  // namespace colonnade
