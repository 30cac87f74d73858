#include "api/local_table.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "cells/wide_table.h"
#include "filters/filter_parser.h"
#include "filters/filtered_read.h"
#include "tables/wide/wide_name.h"

namespace colonnade {
namespace {

// Copies the cells of one row at a time, whose views would not outlast their cursor.
class RowCopier {
 public:
  RowCopier(std::unique_ptr<CellCursor> cells, size_t max_bytes)
      : cells_(std::move(cells)), next_(cells_->Next()), max_bytes_(max_bytes) {}

  // Keys must be asked for in the cursor's order.
  Row Take(std::string_view key) {
    Row row;
    if (next_ == nullptr || next_->row != key) return row;
    const auto bytes = std::make_shared<std::string>();
    bytes->reserve(kUsualBytes);
    bytes->append(key);
    row.cells.reserve(kUsualCells);
    do {
      copied_bytes_ += sizeof(Cell) + next_->qualifier.size() + next_->value.size();
      if (copied_bytes_ > max_bytes_) {
        Fail(ErrorCode::kLimit, "A get may read at most {} bytes. Use a scan, or ask for less",
             max_bytes_);
      }
      row.cells.push_back(*next_);
      bytes->append(next_->family).append(next_->qualifier).append(next_->value);
      next_ = cells_->Next();
    } while (next_ != nullptr && !next_->starts_row);

    // The bytes have stopped moving, so the views can be made.
    const char* at = bytes->data() + key.size();
    for (Cell& cell : row.cells) {
      cell.row = {bytes->data(), key.size()};
      for (std::string_view* part : {&cell.family, &cell.qualifier, &cell.value}) {
        *part = {at, part->size()};
        at += part->size();
      }
    }
    row.storage = bytes;
    return row;
  }

 private:
  static constexpr size_t kUsualBytes = 256;
  static constexpr size_t kUsualCells = 8;

  std::unique_ptr<CellCursor> cells_;
  const Cell* next_;
  const size_t max_bytes_;
  size_t copied_bytes_ = 0;
};

class LocalTable final : public Table {
 public:
  LocalTable(std::shared_ptr<Instance> instance, TableName name,
             std::shared_ptr<const Access> access, size_t max_get_bytes)
      : instance_(std::move(instance)),
        name_(std::move(name)),
        access_(std::move(access)),
        may_write_(access_->Allows(Right::kWrite, name_.database)),
        max_get_bytes_(max_get_bytes),
        version_(instance_->warehouse().catalog_version()),
        wide_(OpenWideTable(instance_->warehouse(), name_)) {}

  std::vector<CellResult> Batch(std::span<const RowMutation> rows, Durability durability) override {
    return Writable()->Apply(rows, durability);
  }
  bool CheckAndApply(const CellCheck& check, const RowMutation& row,
                     Durability durability) override {
    return Writable()->CheckAndApply(check, row, durability);
  }
  int64_t Increment(std::string key, std::string family, std::string qualifier,
                    int64_t amount) override {
    return Writable()->Increment(std::move(key), {std::move(family), std::move(qualifier)}, amount);
  }
  std::string Append(std::string key, std::string family, std::string qualifier,
                     std::string suffix) override {
    return Writable()->Append(std::move(key), {std::move(family), std::move(qualifier)},
                              std::move(suffix));
  }

  Row Get(std::string_view key, const ReadOptions& options) const override {
    const std::shared_ptr<WideTable> wide = Current();
    if (std::optional<Row> row = wide->TryGetWhole(key, options)) return *std::move(row);
    return RowCopier(wide->Get(key, options), max_get_bytes_).Take(key);
  }

  std::vector<Row> MultiGet(std::span<const std::string> keys,
                            const ReadOptions& options) const override {
    std::vector<std::pair<std::string_view, size_t>> places(keys.size());
    for (size_t i = 0; i < keys.size(); ++i) places[i] = {keys[i], i};
    std::ranges::sort(places);
    std::vector<std::string_view> distinct;
    for (const auto& [key, place] : places) {
      if (distinct.empty() || distinct.back() != key) distinct.push_back(key);
    }

    const std::shared_ptr<WideTable> wide = Current();
    RowCopier copier(wide->GetRows(distinct, options), max_get_bytes_);
    std::vector<Row> rows(keys.size());
    for (size_t i = 0; i < places.size(); ++i) {
      const auto& [key, place] = places[i];
      const bool repeated = i > 0 && places[i - 1].first == key;
      rows[place] = repeated ? rows[places[i - 1].second] : copier.Take(key);
    }
    return rows;
  }

  Scanner Scan(const ScanOptions& options) const override {
    const auto scan = std::make_shared<OpenScan>(instance_, Current());
    if (options.filter.empty()) {
      scan->cells = scan->wide->Scan(options.rows, options.cells, options.direction);
    } else {
      const FilteredRead read{options.cells,
                              ParseFilter(options.filter, scan->wide->schema().time_unit)};
      scan->cells = ScanFiltered(*scan->wide, options.rows, read, options.direction);
    }
    return Scanner({scan, scan->cells.get()});
  }

 private:
  // Each member needs those before it.
  struct OpenScan {
    std::shared_ptr<Instance> instance;
    std::shared_ptr<WideTable> wide;
    std::unique_ptr<CellCursor> cells;
  };

  // The table that has the name now: truncating one replaces it.
  std::shared_ptr<WideTable> Current() const {
    const std::scoped_lock lock(mutex_);
    if (const uint64_t version = instance_->warehouse().catalog_version(); version != version_) {
      wide_.reset();
      wide_ = OpenWideTable(instance_->warehouse(), name_);
      version_ = version;
    }
    return wide_;
  }

  std::shared_ptr<WideTable> Writable() const {
    if (!may_write_) access_->Require(Right::kWrite, name_.database);
    return Current();
  }

  const std::shared_ptr<Instance> instance_;
  const TableName name_;
  const std::shared_ptr<const Access> access_;
  const bool may_write_;
  const size_t max_get_bytes_;
  mutable std::mutex mutex_;  // Guards the two that follow.
  mutable uint64_t version_;
  mutable std::shared_ptr<WideTable> wide_;
};

}  // namespace

std::shared_ptr<Table> OpenLocalTable(std::shared_ptr<Instance> instance, TableName name,
                                      std::shared_ptr<const Access> access, size_t max_get_bytes) {
  access->Require(Right::kRead, name.database);
  return std::make_shared<LocalTable>(std::move(instance), std::move(name), std::move(access),
                                      max_get_bytes);
}

}  // namespace colonnade
