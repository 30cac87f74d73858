// HBase's filter language: the parser, and then the filter over a few rows.

#include <algorithm>

#include "filters/evaluator.h"
#include "filters/filter_parser.h"
#include "fuzz/target.h"

namespace colonnade::fuzz {
namespace {

class ListedCells final : public SkippingCursor {
 public:
  explicit ListedCells(std::vector<Cell> cells) : cells_(std::move(cells)) {}

  const Cell* Next() override { return next_ < cells_.size() ? &cells_[next_++] : nullptr; }

 private:
  void Skip(const Stretch& /*stretch*/) override { Require(false, "small rows are read whole"); }

  std::vector<Cell> cells_;
  size_t next_ = 0;
};

std::vector<Cell> CellsWithin(std::span<const KeyRange> ranges, Direction direction) {
  std::vector<std::string_view> keys = {"a", "ab", "b", "\xff"};
  if (direction == Direction::kReverse) std::ranges::reverse(keys);
  std::vector<Cell> cells;
  for (const std::string_view key : keys) {
    const auto holds = [&](const KeyRange& range) {
      return key >= range.begin && (range.end.empty() || key < range.end);
    };
    if (std::ranges::none_of(ranges, holds)) continue;
    cells.push_back({key, "f", "p", key, 2, Op::kPut, /*starts_row=*/true, 1});
    cells.push_back({key, "f", "p", "1", 1, Op::kPut, false, 1});
    cells.push_back({key, "g", "q", "", 2, Op::kPut, false, 2});
  }
  return cells;
}

// Offers the filter every cell of those rows, and lists the ones that it keeps.
std::string KeptCells(const Filter& filter, std::span<const KeyRange> ranges, Direction direction) {
  RowReplay rows(std::make_unique<ListedCells>(CellsWithin(ranges, direction)), nullptr);
  Evaluator evaluator(filter);
  ScanPlace place{.direction = direction, .replay = &rows};
  std::string kept;
  bool gave_row = false;
  while (const Cell* cell = rows.Next()) {
    if (cell->starts_row) {
      ++place.row;
      place.rows_given += std::exchange(gave_row, false) ? 1 : 0;
    }
    if (!evaluator.Judge(*cell, place).keep) continue;
    gave_row = true;
    kept.append(cell->row).append(cell->qualifier).append(cell->value) += '\n';
  }
  return kept;
}

void RunFilter(std::string_view input) {
  const TimeUnit unit = input.size() % 2 == 0 ? TimeUnit::kMilliseconds : TimeUnit::kNanoseconds;
  Filter filter;
  if (!Accepts([&] { filter = ParseFilter(input, unit); })) return;
  for (const Direction direction : {Direction::kForward, Direction::kReverse}) {
    Require(KeptCells(filter, Evaluator(filter).RowRanges(direction), direction) ==
                KeptCells(filter, std::vector<KeyRange>(1), direction),
            "leaving out the rows that a filter rules out changes nothing");
  }
}

}  // namespace

const Target kFilter = {"filter", RunFilter};

}  // namespace colonnade::fuzz
