#include "remote/host/hosted_scan.h"

#include <algorithm>
#include <memory>
#include <string>

namespace colonnade::remote {
namespace {

constexpr size_t kMinCellPageBytes = 1 << 10;
constexpr size_t kMaxCellPageBytes = 256 << 10;
constexpr size_t kCellPageGrowth = 4;

}  // namespace

HostedScan::HostedScan(Quota& scanners, const Channel& channel, const Table& table,
                       const ScanOptions& options, size_t first_page_bytes)
    : share_(scanners, 1),
      scanner_(table.Scan(options)),
      max_page_bytes_(channel.PieceBytes(kMaxCellPageBytes)),
      page_bytes_(std::min(std::max(first_page_bytes, kMinCellPageBytes), max_page_bytes_)) {}

CellPage HostedScan::NextPage(uint64_t unwanted_row) {
  const auto bytes = std::make_shared<std::string>();
  bytes->reserve(page_bytes_ + kMinCellPageBytes);
  CellEncoder encoder(*bytes);
  Sequel sequel;
  try {
    if (unwanted_row != 0 && unwanted_row == row_number_) scanner_.SkipRow();
    for (const Cell* cell = nullptr; !sequel.more && (cell = scanner_.Next()) != nullptr;) {
      if (cell->starts_row) ++row_number_;
      encoder.Add(*cell);
      sequel.more = bytes->size() >= page_bytes_;
    }
  } catch (const Error& error) {
    sequel.failure = Failure::Of(error);
  }
  page_bytes_ = std::min(page_bytes_ * kCellPageGrowth, max_page_bytes_);
  return {{*bytes, bytes}, sequel};
}

}  // namespace colonnade::remote
