#include "hbase_gateway/core/scan.h"

#include <utility>

#include "filters/limits.h"
#include "hbase_gateway/core/faults.h"
#include "tables/catalog/catalog.h"

namespace colonnade::hbase {

Scan::Scan(TableName name, ClientTable table, ScanRequest request)
    : name_(std::move(name)), table_(std::move(table)), request_(std::move(request)) {
  request_.read.cancel = &cancel_;
  cursor_ = Limited(ScanFiltered(table_.wide(), request_.rows, request_.read, request_.direction),
                    {.rows = request_.max_rows});
}

void Scan::Read(const Page& page, Reply& reply) {
  const std::scoped_lock lock(mutex_);
  if (ended_) return;
  if (!cursor_) throw NamedFault(ErrorCode::kInvalid, "UnknownScannerException", "It has failed");
  try {
    if (!table_.wide().schema().enabled) {
      throw NamedFault(ErrorCode::kInvalid, "TableNotEnabledException",
                       WideTableLabel(name_) + " was disabled or replaced during the scan");
    }
    Fill(page, reply);
  } catch (...) {
    cursor_.reset();
    throw;
  }
}

void Scan::Fill(const Page& page, Reply& reply) {
  if (next_ == nullptr) next_ = cursor_->Next();
  uint64_t results = 0;
  uint64_t in_result = 0;
  for (uint64_t cells = 0; next_ != nullptr; ++cells, ++in_result, next_ = cursor_->Next()) {
    const bool starts = cells == 0 || next_->starts_row || in_result == request_.cells_per_result;
    if (cells == page.cells) return;
    if (starts) {
      if (results++ == page.results || (page.resumable && reply.is_long())) return;
      in_result = 0;
    }
    reply.Add(*next_, starts, table_.time());
  }
  // Gives up the snapshot, since many clients never close a scanner.
  cursor_.reset();
  ended_ = true;
}

}  // namespace colonnade::hbase
