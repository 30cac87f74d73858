#include "filters/limits.h"

#include <utility>

#include "filters/skipping.h"

namespace colonnade {
namespace {

bool Reached(uint64_t count, uint64_t limit) { return limit != 0 && count >= limit; }

class LimitedCursor final : public SkippingCursor {
 public:
  LimitedCursor(std::unique_ptr<CellCursor> source, const ScanLimits& limits)
      : source_(std::move(source)), limits_(limits) {}

  const Cell* Next() override {
    const Cell* cell = done_ ? nullptr : NextPastOffsets();
    if (cell == nullptr || (!row_begun_ && Reached(rows_, limits_.rows))) {
      done_ = true;
      return nullptr;
    }
    done_ = Reached(++cells_, limits_.cells);
    if (std::exchange(row_begun_, true)) return cell;
    ++rows_;
    first_ = *cell;
    first_.starts_row = true;
    return &first_;
  }

 private:
  const Cell* NextPastOffsets() {
    while (const Cell* cell = source_->Next()) {
      if (cell->starts_row && limits_.row_offset > 0) {
        --limits_.row_offset;
        source_->SkipRow();
        continue;
      }
      if (cell->starts_row) row_begun_ = false;
      if (cell->starts_row || cell->family_id != family_) family_cells_ = 0;
      family_ = cell->family_id;
      if (Reached(family_cells_++, limits_.cells_per_family)) {
        source_->SkipFamily();
      } else if (limits_.cell_offset > 0) {
        --limits_.cell_offset;
      } else {
        return cell;
      }
    }
    return nullptr;
  }

  void Skip(const Stretch& stretch) override { SkipStretch(*source_, stretch); }

  const std::unique_ptr<CellCursor> source_;
  ScanLimits limits_;  // The offsets count down.
  uint64_t rows_ = 0;
  uint64_t cells_ = 0;
  uint32_t family_ = 0;
  uint64_t family_cells_ = 0;
  bool row_begun_ = false;
  bool done_ = false;
  Cell first_;
};

}  // namespace

std::unique_ptr<CellCursor> Limited(std::unique_ptr<CellCursor> source, const ScanLimits& limits) {
  if (limits == ScanLimits()) return source;
  return std::make_unique<LimitedCursor>(std::move(source), limits);
}

}  // namespace colonnade
