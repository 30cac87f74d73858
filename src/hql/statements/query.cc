#include "hql/statements/query.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "filters/limits.h"
#include "hql/parse/fault.h"
#include "hql/statements/column_tests.h"
#include "hql/statements/ticks.h"

namespace colonnade::hql {
namespace {

using Kind = TextMatch::Kind;

// Gives the cells of each cursor that `open` returns, until it returns nullptr.
class Chain final : public CellCursor {
 public:
  explicit Chain(std::function<std::unique_ptr<CellCursor>()> open)
      : open_(std::move(open)), current_(open_()) {}

  const Cell* Next() override {
    for (; current_; current_ = open_()) {
      if (const Cell* cell = current_->Next()) return cell;
    }
    return nullptr;
  }
  void SkipRow() override { current_->SkipRow(); }
  void SkipFamily() override { current_->SkipFamily(); }
  void SkipColumn() override { current_->SkipColumn(); }
  void SkipToQualifier(std::string_view qualifier) override {
    current_->SkipToQualifier(qualifier);
  }

 private:
  const std::function<std::unique_ptr<CellCursor>()> open_;
  std::unique_ptr<CellCursor> current_;
};

bool IsOneRow(const CellSpan& span) {
  const std::string& row = span.begin.row;
  const bool can_be_key = !row.empty() && row.size() <= kMaxRowKeyBytes;
  return can_be_key && span.begin.starts_row() && span.end == CellPlace{KeyAfter(row)};
}

void Restrict(Filter& filter, Filter further) {
  if (!further.keeps_everything()) filter.children.push_back(std::move(further));
}

// Keeps what `filter` does, and the delete markers that bear on it.
Filter WithMarkers(Filter filter, bool return_deletes) {
  if (!return_deletes) return filter;
  return Filter::Any({Filter::Family(ByteTest::Equal("")), std::move(filter)});
}

}  // namespace

Query::Query(const Select& select, const WideTable& table, const CancelToken& cancel)
    : select_(select),
      table_(table),
      snapshot_(table.TakeSnapshot()),
      schema_(table.SchemaAt(*snapshot_)),
      picks_rows_(select.where.test && PicksRows(*select.where.test, schema_)),
      spans_(SpansOf(select.where, schema_)) {
  if (picks_rows_) {
    spans_ = Merged(std::move(spans_));
  } else if (select.sort_rows && std::ranges::all_of(spans_, IsOneRow)) {
    std::ranges::sort(spans_, {}, &CellSpan::begin);
    spans_.erase(std::ranges::unique(spans_, {}, &CellSpan::begin).begin(), spans_.end());
  }

  const Where& where = select.where;
  read_.count_versions_first = true;
  read_.cancel = &cancel;
  read_.cells.versions = select.max_versions;
  read_.cells.families_by_name = false;
  read_.cells.raw = select.return_deletes;
  if (where.first_time)
    read_.cells.min_time = ToTicks(*where.first_time - 1, schema_.time_unit) + 1;
  if (where.last_time) read_.cells.max_time = ToTicks(*where.last_time, schema_.time_unit) + 1;
  if (where.row_regexp) {
    Restrict(read_.filter, Filter::Row(TestOf({Kind::kRegexp, *where.row_regexp})));
  }
  ChooseColumns();
  if (where.value_regexp) {
    Restrict(read_.filter, Filter::Value(TestOf({Kind::kRegexp, *where.value_regexp})));
  }
}

void Query::ChooseColumns() {
  const std::optional<ColumnTest>& test = select_.where.test;
  const bool picks_cells = test && !picks_rows_;
  const std::set<std::string> tested =
      picks_cells ? TestedFamilies(*test) : std::set<std::string>();
  for (const std::string& family : tested) read_.cells.columns.push_back({family});

  bool needs_filter = picks_cells;
  std::vector<Filter> selected;
  for (const auto& [family, qualifier] : select_.columns) {
    RequireFamily(schema_, family);
    if (picks_cells && !tested.contains(family)) {
      Refuse(Fault::kParse,
             "Column family '{}' is selected but not tested. Without an index, a column test "
             "gives only the cells that it matches",
             family);
    }
    ColumnSelector& read = read_.cells.columns.emplace_back(family);
    if (qualifier.kind == Kind::kEqual) read.qualifier = qualifier.text;
    needs_filter |= qualifier.kind == Kind::kPrefix || qualifier.kind == Kind::kRegexp;
    selected.push_back(Filter::Column(family, TestOf(qualifier)));
  }
  if (needs_filter && !selected.empty()) {
    Restrict(read_.filter, WithMarkers(Filter::Any(std::move(selected)), select_.return_deletes));
  }
  if (picks_cells) Restrict(read_.filter, WithMarkers(PickCells(*test), select_.return_deletes));
}

std::unique_ptr<CellCursor> Query::Pass(size_t index) const {
  return Limited(picks_rows_ ? ReadPickedRows() : ReadSpan(spans_[index]), select_.limits);
}

std::unique_ptr<CellCursor> Query::ReadSpan(const CellSpan& span) const {
  if (IsOneRow(span)) return ReadRow(span.begin.row, {});

  // Only the first and last rows can be cut short, so those between need no further filter.
  std::vector<std::pair<KeyRange, Filter>> pieces;
  const auto add_part_of = [&](const std::string& row) {
    pieces.emplace_back(KeyRange{row, KeyAfter(row)}, span.PartOf(row, schema_));
  };
  KeyRange whole_rows{span.begin.row, span.end ? span.end->row : ""};
  if (!span.begin.starts_row()) {
    add_part_of(span.begin.row);
    whole_rows.begin = KeyAfter(span.begin.row);
  }
  if (!span.end || whole_rows.begin < whole_rows.end) pieces.emplace_back(whole_rows, Filter());
  if (span.end && !span.end->starts_row() && whole_rows.begin <= whole_rows.end) {
    add_part_of(span.end->row);
  }
  return std::make_unique<Chain>([this, pieces, next = size_t{0}]() mutable {
    if (next == pieces.size()) return std::unique_ptr<CellCursor>();
    auto& [rows, part] = pieces[next++];
    FilteredRead read = read_;
    Restrict(read.filter, std::move(part));
    return ScanFiltered(table_, rows, read, Direction::kForward, snapshot_);
  });
}

std::unique_ptr<CellCursor> Query::ReadPickedRows() const {
  const KeyRange hull{spans_.front().Rows().begin, spans_.back().Rows().end};
  const std::shared_ptr<KeyCursor> rows =
      PickRows(*select_.where.test, table_, hull, read_.cells, snapshot_);
  return std::make_unique<Chain>([this, rows, first = spans_.begin()]() mutable {
    while (const std::optional<std::string_view> row = rows->Next()) {
      read_.cancel->ThrowIfCancelled();
      while (first->end && first->Rows().end <= *row) ++first;
      std::vector<Filter> parts;
      for (auto span = first; span != spans_.end() && span->begin.row <= *row; ++span) {
        parts.push_back(span->PartOf(*row, schema_));
      }
      if (parts.size() == 1) return ReadRow(*row, std::move(parts.front()));
      if (!parts.empty()) return ReadRow(*row, Filter::Any(std::move(parts)));
    }
    return std::unique_ptr<CellCursor>();
  });
}

std::unique_ptr<CellCursor> Query::ReadRow(std::string_view row, Filter part) const {
  if (part.keeps_everything()) return GetFiltered(table_, row, read_, snapshot_);
  FilteredRead read = read_;
  Restrict(read.filter, std::move(part));
  return GetFiltered(table_, row, read, snapshot_);
}

}  // namespace colonnade::hql
