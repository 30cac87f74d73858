#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "filters/skipping.h"

namespace colonnade {

// Passes a scan on, and lets its current row be read again from the start. An ordinary row is
// copied, and a large one is fetched again, so memory stays bounded.
class RowReplay final : public SkippingCursor {
 public:
  // Must give the same cells that the scan has for that row.
  using FetchRow = std::function<std::unique_ptr<CellCursor>(std::string_view key)>;

  RowReplay(std::unique_ptr<CellCursor> scan, FetchRow fetch);

  const Cell* Next() override;
  // A cursor over the row of the last cell given. It lasts until the next call of Next.
  std::unique_ptr<CellCursor> Replay() const;

 private:
  void Skip(const Stretch& stretch) override { SkipStretch(*row_, stretch); }
  void LoadRow();
  std::string_view Keep(std::string_view bytes);

  const std::unique_ptr<CellCursor> scan_;
  const FetchRow fetch_;
  const Cell* ahead_ = nullptr;  // The first cell of the next row.
  std::string key_;
  std::vector<Cell> cells_;  // Empty if the row is large.
  std::string bytes_;        // Never grows past its capacity, as cells_ points into it.
  std::unique_ptr<CellCursor> row_;
};

}  // namespace colonnade
