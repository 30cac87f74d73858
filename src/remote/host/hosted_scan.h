#pragma once

#include <cstddef>
#include <cstdint>

#include "colonnade/table.h"
#include "remote/wire/operations.h"
#include "service/quota.h"

namespace colonnade::remote {

// Cuts a scan into pages. They grow as it goes on, since many are given up after a few rows.
class HostedScan {
 public:
  HostedScan(Quota& scanners, const Channel& channel, const Table& table,
             const ScanOptions& options, size_t first_page_bytes);

  // `unwanted_row` is as in kFetchCells.
  CellPage NextPage(uint64_t unwanted_row);

 private:
  const Quota::Share share_;
  Scanner scanner_;
  const size_t max_page_bytes_;
  size_t page_bytes_;
  uint64_t row_number_ = 0;
};

}  // namespace colonnade::remote
