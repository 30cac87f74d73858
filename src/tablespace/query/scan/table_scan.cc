#include "tablespace/query/scan/table_scan.h"

#include <algorithm>
#include <numeric>

namespace colonnade::tablespace {
namespace {

// With fewer rows, it costs less to pick codes than to unpack the batch.
constexpr size_t kRowsWorthUnpacking = 128;
// With fewer rows, it costs less to test each than to keep a verdict for each code.
constexpr size_t kRowsWorthVerdicts = 32;
constexpr uint8_t kNoVerdict = 2;

constexpr auto kAllRows = [] {
  std::array<uint32_t, kBatchRows> rows{};
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}();

// Whether the bounds of a column of integers show that `condition` holds for none of them.
bool RulesOut(const Condition& condition, const Column& column) {
  if (!condition.is_stretch() || condition.test == Test::kNull ||
      column.header().physical != Physical::kInt) {
    return false;
  }
  return condition.Side(Datum::Integer(column.bounds().min)) > 0 ||
         condition.Side(Datum::Integer(column.bounds().max)) < 0;
}

}  // namespace

TableScan::TableScan(Budget& budget) : budget_(budget) {}

void TableScan::Start(const TableView& table, const ScanRequest& request) {
  table_ = &table;
  request_ = &request;
  parts_begun_ = 0;
  ranges_.clear();
  run_ = nullptr;
}

void TableScan::Seek(size_t part) {
  const AccessPath& path = request_->path;
  const auto parts = table_->parts;
  part_ = parts[part];
  if (path.reverse) {
    const auto add_rows = [](uint64_t sum, const StoredTable* each) {
      return sum + each->run().rows();
    };
    rows_before_ = std::accumulate(parts.begin(), parts.begin() + part, uint64_t{0}, add_rows);
  } else {
    rows_before_ = part == 0 ? 0 : rows_before_ + parts[part - 1]->run().rows();
  }
  index_ = path.index       ? &part_->index(*path.index)
           : StoresRowids() ? part_->rowid_index()
                            : nullptr;
  positions_cover_ = {};
  ranges_ = {{0, part_->run().rows()}};
  filters_.clear();
  for (const Condition& condition : request_->conditions) filters_.push_back({&condition});

  const KeyColumn rowid{.column = table_->schema().rowid_column()};
  const std::span<const KeyColumn> key =
      path.index ? std::span(index_->key()) : std::span(&rowid, 1);
  bool fixed = true;
  for (size_t i = 0; i < key.size() && fixed; ++i) {
    fixed = false;
    for (auto filter = filters_.begin(); filter != filters_.end();) {
      const Condition& condition = *filter->condition;
      if (!condition.Narrows(key[i])) {
        ++filter;
        continue;
      }
      Narrow(i, condition);
      fixed |= condition.fixes_value() || condition.test == Test::kIn;
      filter = filters_.erase(filter);
    }
  }
  if (request_->find_rows) request_->find_rows(*part_, ranges_);
  if (!path.reverse) std::ranges::reverse(ranges_);
}

void TableScan::Narrow(size_t key_part, const Condition& condition) {
  RowRanges narrowed;
  for (const RowRange range : ranges_) {
    const size_t first = narrowed.size();
    const auto keep = [&](const Condition& stretch) {
      budget_.Spend(0);
      const RowRange found = Search(range, key_part, stretch);
      if (!found.empty()) narrowed.push_back(found);
    };
    if (condition.is_stretch()) keep(condition);
    for (const Datum& value : condition.list)
      keep({.collation = condition.collation, .value = value});
    if (index_ != nullptr && index_->key()[key_part].descending) {
      std::reverse(narrowed.begin() + first, narrowed.end());
    }
  }
  ranges_ = std::move(narrowed);
}

RowRange TableScan::Search(RowRange range, size_t key_part, const Condition& condition) const {
  const int sign = index_ != nullptr && index_->key()[key_part].descending ? -1 : 1;
  const auto first_past = [&](int last_side) -> uint64_t {
    const auto before = [&](const Datum& value) {
      return sign * condition.Side(value) <= last_side;
    };
    if (index_ != nullptr) return index_->PartitionPoint(range, key_part, before);
    return ColumnReader(static_cast<int64_t>(rows_before_) + 1)
        .PartitionPoint(range.begin, range.end, before);
  };
  range.begin = first_past(-1);
  range.end = first_past(0);
  return range;
}

bool TableScan::Next() {
  const AccessPath& path = request_->path;
  while (true) {
    while (ranges_.empty() || ranges_.back().empty()) {
      if (!ranges_.empty()) {
        ranges_.pop_back();
      } else if (const size_t parts = table_->parts.size(); parts_begun_ < parts) {
        Seek(path.reverse ? parts - 1 - parts_begun_ : parts_begun_);
        ++parts_begun_;
      } else {
        return false;
      }
    }
    !path.index || path.covering || index_->clustered() ? TakeEntries() : TakeRowsOfEntries();
    budget_.Spend(rows_.size() * (1 + filters_.size()));
    for (size_t i = 0; i < filters_.size() && !rows_.empty(); ++i) Apply(filters_[i]);
    if (!rows_.empty()) return true;
  }
}

RowRange TableScan::MoveTo(const StoredRun& run, uint64_t position) {
  const size_t segment = run.SegmentOf(position);
  if (&run != run_ || segment != segment_) ++serial_;
  run_ = &run;
  segment_ = segment;
  batch_ = (position - run.first_row(segment)) / kBatchRows;
  const uint64_t begin = run.first_row(segment) + batch_ * kBatchRows;
  return {begin, std::min(begin + kBatchRows, run.first_row(segment + 1))};
}

void TableScan::TakeEntries() {
  RowRange& range = ranges_.back();
  const bool reverse = request_->path.reverse;
  const RowRange batch = MoveTo(index_ != nullptr ? index_->run() : part_->run(),
                                reverse ? range.end - 1 : range.begin);
  const RowRange taken{std::max(range.begin, batch.begin), std::min(range.end, batch.end)};
  rows_ = std::span(kAllRows).subspan(taken.begin - batch.begin, taken.size());
  if (reverse) {
    std::ranges::reverse_copy(rows_, picked_rows_.begin());
    rows_ = {picked_rows_.data(), rows_.size()};
    range.end = taken.begin;
  } else if (request_->distinct_parts > 0 && filters_.empty()) {
    rows_ = rows_.first(1);
    SkipAlike(taken.begin);
  } else {
    range.begin = taken.end;
  }
}

void TableScan::SkipAlike(uint64_t position) {
  RowRange alike{position + 1, ranges_.back().end};
  for (size_t i = request_->path.fixed_parts; i < request_->distinct_parts; ++i) {
    const Datum value = At(index_->key()[i].column, 0);
    alike.end = index_->PartitionPoint(alike, i, [&](const Datum& other) {
      return Compare(other, value, index_->key()[i].collation) == 0;
    });
  }
  ranges_.back().begin = alike.end;
}

void TableScan::TakeRowsOfEntries() {
  RowRange& range = ranges_.back();
  const bool reverse = request_->path.reverse;
  const StoredRun& entries = index_->run();
  RowRange batch;
  size_t count = 0;
  for (; !range.empty(); reverse ? --range.end : ++range.begin) {
    const uint64_t entry = reverse ? range.end - 1 : range.begin;
    if (entry < positions_cover_.begin || entry >= positions_cover_.end) {
      const size_t segment = entries.SegmentOf(entry);
      positions_ = &entries.Read(segment, entries.number_column());
      positions_cover_ = {entries.first_row(segment), entries.first_row(segment + 1)};
    }
    const auto position =
        static_cast<uint64_t>(positions_->At(entry - positions_cover_.begin).integer());
    if (count == 0) batch = MoveTo(part_->run(), position);
    if (position < batch.begin || position >= batch.end) break;
    picked_rows_[count++] = position - batch.begin;
  }
  rows_ = {picked_rows_.data(), count};
}

void TableScan::Apply(Filter& filter) {
  const Condition& condition = *filter.condition;
  const ColumnReader& reader = Read(condition.column);
  const BlockValues* coded = reader.coded();
  size_t kept = 0;
  const auto keep_if = [&](const auto& holds) {
    for (size_t i = 0; i < rows_.size(); ++i) {
      const size_t step = holds(i);
      picked_rows_[kept] = rows_[i];
      kept += step;
    }
  };
  if (reader.stored() != nullptr && RulesOut(condition, reader.stored()->column())) {
    kept = 0;
  } else if (coded != nullptr && rows_.size() >= kRowsWorthVerdicts) {
    if (filter.serial != serial_) filter.verdicts.assign(coded->column().code_count(), kNoVerdict);
    filter.serial = serial_;
    keep_if([&, codes = Codes(*coded), verdicts = filter.verdicts.data()](size_t i) {
      if (verdicts[codes[i]] == kNoVerdict) [[unlikely]] {
        verdicts[codes[i]] = condition.Holds(coded->OfCode(codes[i]));
      }
      return verdicts[codes[i]];
    });
  } else {
    keep_if([&](size_t i) { return condition.Holds(At(reader, i)); });
  }
  if (kept < rows_.size()) rows_ = {picked_rows_.data(), kept};
}

const uint32_t* TableScan::Codes(const BlockValues& coded) {
  if (rows_.size() < kRowsWorthUnpacking) {
    coded.column().PickCodes(batch_, rows_, picked_codes_.data());
    return picked_codes_.data();
  }
  coded.column().ReadCodes(batch_, batch_codes_.data());
  if (rows_.data() != picked_rows_.data()) return &batch_codes_[rows_.front()];
  for (size_t i = 0; i < rows_.size(); ++i) picked_codes_[i] = batch_codes_[rows_[i]];
  return picked_codes_.data();
}

const ColumnReader& TableScan::ReadOther(uint32_t column) {
  if (run_ != &part_->run()) {
    const std::vector<KeyColumn>& key = index_->key();
    return run_->Read(segment_, std::ranges::find(key, column, &KeyColumn::column) - key.begin());
  }
  if (StoresRowids()) return run_->Read(segment_, run_->number_column());
  return counted_rowids_.emplace(static_cast<int64_t>(rows_before_ + run_->first_row(segment_)) +
                                 1);
}

int64_t TableScan::Rowid(size_t i) {
  const StoredRun& table = part_->run();
  if (run_ == &table) return At(table.number_column(), i).integer();
  const int64_t position = At(run_->Read(segment_, run_->number_column()), i).integer();
  if (!StoresRowids()) return static_cast<int64_t>(rows_before_) + position + 1;
  const size_t segment = table.SegmentOf(position);
  return table.Read(segment, table.number_column())
      .At(position - table.first_row(segment))
      .integer();
}

}  // namespace colonnade::tablespace
