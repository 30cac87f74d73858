#include "filters/filtered_read.h"

#include <algorithm>
#include <utility>

#include "base/coding.h"
#include "filters/evaluator.h"
#include "filters/key_ranges.h"

namespace colonnade {
namespace {

// The cells of a table at one snapshot.
struct Source {
  std::unique_ptr<CellCursor> Get(std::string_view key) const {
    return table.Get(key, options, snapshot);
  }

  const WideTable& table;
  ReadOptions options;
  std::shared_ptr<const Snapshot> snapshot;
  RowGate gate;
};

// Scans one range after another.
class RangesCursor final : public SkippingCursor {
 public:
  RangesCursor(const Source& source, std::vector<KeyRange> ranges, Direction direction)
      : source_(source), ranges_(std::move(ranges)), direction_(direction) {
    if (direction == Direction::kForward) std::ranges::reverse(ranges_);
    // No row has an empty key, but the columns that are asked for are checked all the same.
    scan_ = ranges_.empty() ? source_.Get("") : TakeRange();
  }

  const Cell* Next() override {
    const Cell* cell = scan_->Next();
    while (cell == nullptr && !ranges_.empty()) {
      scan_ = TakeRange();
      cell = scan_->Next();
    }
    return cell;
  }

 private:
  std::unique_ptr<CellCursor> TakeRange() {
    const KeyRange range = std::move(ranges_.back());
    ranges_.pop_back();
    return source_.table.Scan(range, source_.options, direction_, source_.snapshot, source_.gate);
  }

  void Skip(const Stretch& stretch) override { SkipStretch(*scan_, stretch); }

  const Source& source_;
  std::vector<KeyRange> ranges_;  // Those to come, the next one last.
  const Direction direction_;
  std::unique_ptr<CellCursor> scan_;
};

class FilteredCursor final : public SkippingCursor {
 public:
  FilteredCursor(const WideTable& table, const FilteredRead& read,
                 std::shared_ptr<const Snapshot> snapshot)
      : filter_(read.filter),
        evaluator_(filter_),
        source_{table, read.cells, snapshot ? std::move(snapshot) : table.TakeSnapshot()},
        cancel_(read.cancel) {
    if (!read.count_versions_first) place_.versions = std::exchange(source_.options.versions, 0);
  }

  void Start(std::string_view key) { Start(source_.Get(key)); }

  void Start(const KeyRange& range, Direction direction) {
    place_.direction = direction;
    if (const std::optional<ColumnTest> test = evaluator_.RequiredColumn()) {
      source_.gate = {test->family, test->qualifier,
                      [test = *test, cancel = cancel_](std::span<const std::string_view> versions) {
                        if (cancel != nullptr) cancel->ThrowIfCancelled();
                        return test.MayPass(versions);
                      }};
    }
    Start(std::make_unique<RangesCursor>(
        source_, Intersect({&range, 1}, evaluator_.RowRanges(direction)), direction));
  }

  const Cell* Next() override {
    while (const Cell* cell = done_ ? nullptr : cells_->Next()) {
      if (cell->starts_row) StartRow();
      const bool is_put = cell->op == Op::kPut;
      const bool counted = is_put && place_.versions != 0;
      if (counted && given_.CountOf(*cell) == place_.versions) {
        cells_->SkipColumn();
        continue;
      }
      const Verdict verdict = evaluator_.Judge(*cell, place_);
      if (verdict.keep) {
        if (counted) given_.Add(*cell);
        return Give(*cell, verdict.value);
      }
      if (cancel_ != nullptr) cancel_->ThrowIfCancelled();
      done_ = verdict.rejected.end == Stretch::End::kScan;
      if (is_put) SkipStretch(*cells_, verdict.rejected);
    }
    done_ = true;
    return nullptr;
  }

 private:
  void Start(std::unique_ptr<CellCursor> cells) {
    if (!evaluator_.looks_ahead()) {
      cells_ = std::move(cells);
      return;
    }
    auto replay = std::make_unique<RowReplay>(
        std::move(cells), [this](std::string_view key) { return source_.Get(key); });
    place_.replay = replay.get();
    cells_ = std::move(replay);
  }

  void StartRow() {
    ++place_.row;
    if (std::exchange(row_given_, false)) ++place_.rows_given;
    given_.Reset();
  }

  const Cell* Give(const Cell& cell, Verdict::Value value) {
    cell_ = cell;
    cell_.starts_row = !std::exchange(row_given_, true);
    if (value != Verdict::Value::kStored) {
      value_.clear();
      if (value == Verdict::Value::kLength) AppendBigEndian(value_, cell.value.size(), 4);
      cell_.value = value_;
    }
    return &cell_;
  }

  void Skip(const Stretch& stretch) override { SkipStretch(*cells_, stretch); }

  const Filter filter_;
  Evaluator evaluator_;
  Source source_;
  const CancelToken* cancel_;
  std::unique_ptr<CellCursor> cells_;
  ScanPlace place_;
  VersionCounter given_;
  bool row_given_ = false;
  bool done_ = false;
  std::string value_;
  Cell cell_;
};

}  // namespace

std::unique_ptr<CellCursor> ScanFiltered(const WideTable& table, const KeyRange& range,
                                         const FilteredRead& read, Direction direction,
                                         std::shared_ptr<const Snapshot> snapshot) {
  if (read.filter.keeps_everything()) {
    return table.Scan(range, read.cells, direction, std::move(snapshot));
  }
  auto cursor = std::make_unique<FilteredCursor>(table, read, std::move(snapshot));
  cursor->Start(range, direction);
  return cursor;
}

std::unique_ptr<CellCursor> GetFiltered(const WideTable& table, std::string_view key,
                                        const FilteredRead& read,
                                        std::shared_ptr<const Snapshot> snapshot) {
  if (read.filter.keeps_everything()) return table.Get(key, read.cells, std::move(snapshot));
  auto cursor = std::make_unique<FilteredCursor>(table, read, std::move(snapshot));
  cursor->Start(key);
  return cursor;
}

}  // namespace colonnade
