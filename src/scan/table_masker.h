#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "scan/part_scan.h"

namespace colonnade {

// Makes a copy of a table in which every row is masked that has not been kept. It takes a bit for
// each row.
class TableMasker {
 public:
  // The source must outlive it.
  explicit TableMasker(const ScanSource& source);
  ~TableMasker();

  // Keeps the rows that pass the source's filter, and those that `add_filters` gives each scan.
  void KeepScanned(const std::function<void(PartScan&)>& add_filters, const ScanContext& context);
  // Threads may keep rows of different parts at once.
  void Keep(const TablePart& part, std::span<const uint32_t> rows);

  std::shared_ptr<const TableData> Finish() const;

 private:
  class MaskBuilder;

  MaskBuilder& MaskOf(const TablePart& part);

  const ScanSource& source_;
  std::vector<MaskBuilder> masks_;
};

}  // namespace colonnade
