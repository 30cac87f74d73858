#include "filters/evaluator.h"

#include <algorithm>

#include "filters/key_ranges.h"

namespace colonnade {
namespace {

using Kind = Filter::Kind;
using End = Stretch::End;

Verdict KeepIf(bool keep, End otherwise) { return {.keep = keep, .rejected = {otherwise}}; }

bool IsWithin(const std::vector<Filter::TimeSpan>& times, int64_t timestamp) {
  const auto span = std::ranges::lower_bound(times, timestamp, {}, &Filter::TimeSpan::last);
  return span != times.end() && span->first <= timestamp;
}

}  // namespace

Evaluator::Evaluator(const Filter& filter) : filter_(&filter) {
  const Kind kind = filter.kind;
  if (kind == Kind::kColumnSlice) memory_ = Memory::kOfRow;
  if (kind == Kind::kWhile) memory_ = Memory::kOfScan;
  looks_ahead_ = kind == Kind::kRowHas || kind == Kind::kRowLacks || kind == Kind::kSkip ||
                 kind == Kind::kSameTimeAs;
  changes_values_ = kind == Kind::kNoValue || kind == Kind::kLengthAsValue;
  children_.reserve(filter.children.size());
  for (const Filter& child : filter.children) {
    const Evaluator& added = children_.emplace_back(child);
    memory_ = std::max(memory_, added.memory_);
    looks_ahead_ |= added.looks_ahead_;
    changes_values_ |= added.changes_values_;
  }
  if (kind == Kind::kAll) {
    // So that a full page ends the scan at once, and not at the next cell that the others keep.
    std::ranges::stable_partition(
        children_, [](const Evaluator& child) { return child.filter_->kind == Kind::kPage; });
  }
}

std::vector<KeyRange> Evaluator::RowRanges(Direction direction) const {
  std::vector<KeyRange> ranges = {{}};
  switch (filter_->kind) {
    case Kind::kRow:
      return {filter_->test.bounds()};
    case Kind::kStopAfter:
      if (direction == Direction::kReverse) return {{filter_->row, ""}};
      return {{"", KeyAfter(filter_->row)}};
    case Kind::kAll:
      for (const Evaluator& child : children_) {
        ranges = Intersect(ranges, child.RowRanges(direction));
        if (child.memory_ == Memory::kOfScan) break;  // It must see the rows that others reject.
      }
      return ranges;
    case Kind::kAny:
      ranges.clear();
      for (const Evaluator& child : children_) {
        std::ranges::move(child.RowRanges(direction), std::back_inserter(ranges));
      }
      return Unite(std::move(ranges));
    default:
      return ranges;
  }
}

std::optional<ColumnTest> Evaluator::RequiredColumn() const {
  if (memory_ == Memory::kOfScan) return std::nullopt;
  if (filter_->kind != Kind::kAll) return ColumnTest::Of(*filter_);
  for (const Evaluator& child : children_) {
    if (std::optional<ColumnTest> test = child.RequiredColumn()) return test;
  }
  return std::nullopt;
}

Verdict Evaluator::Judge(const Cell& cell, const ScanPlace& place, Pass pass) {
  const Filter& filter = *filter_;
  switch (filter.kind) {
    case Kind::kAll:
      return JudgeAll(cell, place, pass);
    case Kind::kAny:
      return JudgeAny(cell, place, pass);
    case Kind::kFamily:
      return KeepIf(filter.test.Matches(cell.family), End::kFamily);
    case Kind::kQualifier:
      return JudgeQualifier(cell.qualifier);
    case Kind::kValue:
      return KeepIf(filter.test.Matches(cell.value), End::kCell);
    case Kind::kTimes:
      return KeepIf(IsWithin(filter.times, cell.timestamp), End::kCell);
    case Kind::kColumnSlice:
      return JudgeSlice(cell, place, pass);
    case Kind::kStopAfter:
      return KeepIf(
          place.direction == Direction::kForward ? cell.row <= filter.row : cell.row >= filter.row,
          End::kScan);
    case Kind::kPage:
      return KeepIf(place.rows_given < filter.limit, End::kScan);
    case Kind::kWhile:
      return JudgeWhile(cell, place, pass);
    case Kind::kNoValue:
      return {.value = Verdict::Value::kNone};
    case Kind::kLengthAsValue:
      return {.value = Verdict::Value::kLength};
    case Kind::kRow:
    case Kind::kRowHas:
    case Kind::kRowLacks:
      return KeepIf(RowPasses(cell, place), End::kRow);
    case Kind::kSkip:
      if (RowPasses(cell, place)) return children_.front().Judge(cell, place, pass);
      return KeepIf(false, stopped_ ? End::kScan : End::kRow);
    case Kind::kSameTimeAs:
      if (!RowPasses(cell, place)) return KeepIf(false, End::kRow);
      return KeepIf(std::ranges::binary_search(timestamps_, cell.timestamp), End::kCell);
  }
  return {};
}

Verdict Evaluator::JudgeAll(const Cell& cell, const ScanPlace& place, Pass pass) {
  Verdict all;
  Memory earlier = Memory::kNone;
  for (Evaluator& child : children_) {
    Verdict verdict = child.Judge(cell, place, pass);
    if (!verdict.keep) {
      // An earlier filter must see each cell, unless what it remembers will not matter again.
      const End end = verdict.rejected.end;
      if ((earlier == Memory::kOfRow && end < End::kRow) ||
          (earlier == Memory::kOfScan && end < End::kScan)) {
        verdict.rejected = {};
      }
      return verdict;
    }
    if (verdict.value != Verdict::Value::kStored) all.value = verdict.value;
    earlier = std::max(earlier, child.memory_);
  }
  return all;
}

Verdict Evaluator::JudgeAny(const Cell& cell, const ScanPlace& place, Pass pass) {
  Verdict any = KeepIf(false, End::kScan);
  for (Evaluator& child : children_) {
    if (any.keep && child.memory_ == Memory::kNone && !child.changes_values_) continue;
    const Verdict verdict = child.Judge(cell, place, pass);
    if (verdict.keep) {
      any.keep = true;
      if (verdict.value != Verdict::Value::kStored) any.value = verdict.value;
    } else {
      any.rejected = std::min(any.rejected, verdict.rejected);
    }
  }
  return any;
}

Verdict Evaluator::JudgeQualifier(std::string_view qualifier) const {
  if (filter_->test.Matches(qualifier)) return {};
  const auto& [begin, end] = filter_->test.bounds();
  if (qualifier < begin) return {.keep = false, .rejected = {End::kQualifier, begin}};
  return KeepIf(false, !end.empty() && qualifier >= end ? End::kFamily : End::kColumn);
}

Verdict Evaluator::JudgeSlice(const Cell& cell, const ScanPlace& place, Pass pass) {
  if (row_ != place.row || pass_ != pass) {
    row_ = place.row;
    pass_ = pass;
    columns_ = 0;
    versions_.Reset();
  }
  if (versions_.Add(cell) > 1 || ++columns_ <= filter_->offset) return KeepIf(false, End::kColumn);
  return KeepIf(columns_ - filter_->offset <= filter_->limit, End::kRow);
}

Verdict Evaluator::JudgeWhile(const Cell& cell, const ScanPlace& place, Pass pass) {
  if (!stopped_) {
    const Verdict verdict = children_.front().Judge(cell, place, pass);
    if (verdict.keep) return verdict;
    stopped_ = true;
  }
  return KeepIf(false, End::kScan);
}

template <typename Visit>
bool Evaluator::FindKept(const ScanPlace& place, const Visit& visit) {
  for (const auto row = place.replay->Replay(); const Cell* cell = row->Next();) {
    if (cell->op != Op::kPut) continue;
    const Verdict verdict = children_.front().Judge(*cell, place, this);
    if (!verdict.keep) {
      SkipStretch(*row, verdict.rejected);
    } else if (!visit(*cell)) {
      return true;
    }
  }
  return false;
}

bool Evaluator::RowPasses(const Cell& cell, const ScanPlace& place) {
  if (row_ == place.row) return row_passes_;
  row_ = place.row;
  const Kind kind = filter_->kind;
  if (kind == Kind::kRow) {
    row_passes_ = filter_->test.Matches(cell.row);
  } else if (kind == Kind::kSkip) {
    row_passes_ = RejectsNone(place);
  } else if (kind == Kind::kSameTimeAs) {
    timestamps_.clear();
    FindKept(place, [&](const Cell& kept) {
      timestamps_.push_back(kept.timestamp);
      return true;
    });
    std::ranges::sort(timestamps_);
    row_passes_ = !timestamps_.empty();
  } else {
    row_passes_ = FindKept(place, [](const Cell&) { return false; }) == (kind == Kind::kRowHas);
  }
  return row_passes_;
}

bool Evaluator::RejectsNone(const ScanPlace& place) {
  versions_.Reset();
  for (const auto row = place.replay->Replay(); const Cell* cell = row->Next();) {
    if (cell->op != Op::kPut) continue;
    // HBase counts a version only once it has passed, so its filter sees one too many.
    if (place.versions != 0 && versions_.Add(*cell) - 1 > place.versions) {
      row->SkipColumn();
    } else if (const Verdict verdict = children_.front().Judge(*cell, place, this); !verdict.keep) {
      stopped_ = verdict.rejected.end == End::kScan;
      return false;
    }
  }
  return true;
}

}  // namespace colonnade
