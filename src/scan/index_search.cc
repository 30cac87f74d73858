#include "scan/index_search.h"

#include <algorithm>
#include <numeric>
#include <roaring/roaring.hh>
#include <utility>

#include "columns/bitmap_index.h"
#include "columns/row_mask.h"
#include "expr/functions.h"
#include "scan/part_columns.h"
#include "scan/part_filter.h"
#include "scan/value_ranges.h"

namespace colonnade {
namespace {

// Fetching a row costs about as much as scanning this many.
constexpr size_t kScannedPerFetched = 32;
// Searching an index for one value, likewise.
constexpr size_t kScannedPerSearch = 4000;
// Intersecting with a bitmap pays unless it has this many times the rows already found.
constexpr size_t kMaxIntersectedRatio = 8;

// What a predicate says of indexed columns: ranges of one, or all or any of several terms.
struct IndexTest {
  enum class Kind : uint8_t { kRanges, kAll, kAny };

  Kind kind = Kind::kRanges;
  ColumnId column = 0;
  std::vector<ValueRange> ranges;
  std::vector<IndexTest> terms;
};

std::optional<IndexTest> IndexTestOf(const ExprPtr& predicate, std::span<const ColumnId> indexed) {
  IndexTest all{IndexTest::Kind::kAll};
  for (const ColumnId column : indexed) {
    if (auto ranges = RangesOf(predicate, column)) {
      all.terms.push_back({.column = column, .ranges = *std::move(ranges)});
    }
  }
  for (const ExprPtr& term : Conjuncts(predicate)) {
    if (!term->IsCall("or") || ColumnsOf(*term).size() < 2) continue;
    IndexTest any{IndexTest::Kind::kAny};
    for (const ExprPtr& choice : term->args) {
      if (auto test = IndexTestOf(choice, indexed)) any.terms.push_back(*std::move(test));
    }
    if (any.terms.size() == term->args.size()) all.terms.push_back(std::move(any));
  }
  return all.terms.empty() ? std::nullopt : std::optional(std::move(all));
}

std::vector<ColumnId> IndexedAmong(std::vector<ColumnId> columns, const TableData& table) {
  std::erase_if(columns, [&](ColumnId id) {
    return std::ranges::none_of(table.parts, [&](const TablePart& part) {
      const Column* column = PartColumns(table, part).stored(id);
      return column != nullptr && column->index() != nullptr;
    });
  });
  return columns;
}

std::vector<uint8_t> Passes(const Expr& term, const Batch& values) {
  std::vector<uint8_t> flags(values.rows);
  TrueFlags(Evaluate(term, values), flags.data());
  return flags;
}

// Returns the parts that their partition values do not rule out, and takes the terms that those
// settle for every part out of `terms`.
std::vector<const TablePart*> PossibleParts(const TableData& table, std::vector<ExprPtr>& terms) {
  std::vector<const TablePart*> parts;
  for (const TablePart& part : table.parts) parts.push_back(&part);
  for (ExprPtr& term : terms) {
    if (AnyNode(*term, &Expr::is_volatile)) continue;
    const std::vector<ColumnId> columns = ColumnsOf(*term);
    std::vector<size_t> settled;
    for (size_t i = 0; i < parts.size(); ++i) {
      const PartColumns part(table, *parts[i]);
      const auto is_constant = [&](ColumnId id) { return !part.stored(id) && part.coded(id); };
      if (std::ranges::all_of(columns, is_constant)) settled.push_back(i);
    }
    if (settled.empty()) continue;
    Batch values{std::vector<Vector>(table.types.size()), settled.size()};
    for (const ColumnId id : columns) {
      VectorBuilder column(table.types[id]);
      for (const size_t i : settled) {
        column.AppendValue(PartColumns(table, *parts[i]).partition_value(id));
      }
      values.columns[id] = column.Finish();
    }
    const std::vector<uint8_t> passes = Passes(*term, values);
    if (settled.size() == parts.size()) term = nullptr;
    for (size_t i = 0; i < settled.size(); ++i) {
      if (passes[i] == 0) parts[settled[i]] = nullptr;
    }
    std::erase(parts, nullptr);
  }
  std::erase(terms, nullptr);
  return parts;
}

}  // namespace

// An IndexTest on one part. It counts rows before it reads any bitmap.
class PartSearch {
 public:
  PartSearch(const IndexTest& test, const TableData& table, const TablePart& part)
      : kind_(test.kind),
        column_(test.column),
        part_rows_(part.segment->rows()),
        expected_rows_(part_rows_) {
    if (kind_ == IndexTest::Kind::kRanges) {
      FindBins(test, PartColumns(table, part).stored(test.column), table.types[test.column]);
      return;
    }
    for (const IndexTest& term : test.terms) terms_.emplace_back(term, table, part);
    kind_ == IndexTest::Kind::kAll ? ChooseIntersected() : AddUpTerms();
  }

  bool narrows() const { return expected_rows_ < part_rows_; }
  // Exact for one column. Several are taken to be independent.
  size_t expected_rows() const { return expected_rows_; }

  bool finds_none() const {
    if (kind_ == IndexTest::Kind::kRanges) return narrows() && bins_.empty();
    return kind_ == IndexTest::Kind::kAll ? std::ranges::any_of(terms_, &PartSearch::finds_none)
                                          : std::ranges::all_of(terms_, &PartSearch::finds_none);
  }

  // Whether `term` is known to be true of every row that is found.
  bool Proves(const Expr& term) const {
    if (kind_ == IndexTest::Kind::kAll) {
      return std::ranges::any_of(terms_, [&](const auto& search) { return search.Proves(term); });
    }
    if (!sole_values_ || ColumnsOf(term) != std::vector{column_}) return false;
    Batch values{std::vector<Vector>(column_ + 1), sole_values_->size()};
    values.columns.back() = *sole_values_;
    return !AnyNode(term, &Expr::is_volatile) && std::ranges::count(Passes(term, values), 0) == 0;
  }

  // Requires narrows().
  roaring::Roaring Rows() const {
    if (index_) return bins_.empty() ? roaring::Roaring() : index_->Rows(bins_);
    roaring::Roaring rows = terms_.front().Rows();
    for (const PartSearch& term : std::span(terms_).subspan(1)) {
      kind_ == IndexTest::Kind::kAll ? rows &= term.Rows() : rows |= term.Rows();
    }
    return rows;
  }

 private:
  void FindBins(const IndexTest& test, const Column* column, const Type& type) {
    if (column == nullptr || column->index() == nullptr ||
        test.ranges.size() > part_rows_ / kScannedPerSearch + 1) {
      return;
    }
    const BitmapIndex& index = index_.emplace(*column->index(), type, part_rows_);
    size_t rows = 0;
    for (const ValueRange& range : test.ranges) {
      BitmapIndex::Bins found = index.Find(range.low, range.high);
      if (!bins_.empty()) found.begin = std::max(found.begin, bins_.back() + 1);
      if (found.begin >= found.end) continue;
      rows += index.CountRows(found);
      if (rows * BitmapIndex::kMinRowsPerIndexed > part_rows_) return;
      for (uint32_t bin = found.begin; bin < found.end; ++bin) bins_.push_back(bin);
    }
    expected_rows_ = rows;
    sole_values_ = index.SoleValues(bins_);
  }

  void ChooseIntersected() {
    std::vector<PartSearch*> useful;
    for (PartSearch& term : terms_) {
      if (term.narrows()) useful.push_back(&term);
    }
    std::ranges::sort(useful, {}, &PartSearch::expected_rows);
    std::vector<PartSearch> chosen;
    for (PartSearch* term : useful) {
      if (term->expected_rows_ > kMaxIntersectedRatio * expected_rows_) break;
      expected_rows_ = expected_rows_ * term->expected_rows_ / part_rows_;
      chosen.push_back(std::move(*term));
    }
    terms_ = std::move(chosen);
  }

  void AddUpTerms() {
    size_t rows = 0;
    for (const PartSearch& term : terms_) rows += term.expected_rows_;
    expected_rows_ = std::min(rows, part_rows_);
  }

  IndexTest::Kind kind_;
  ColumnId column_;
  size_t part_rows_;
  size_t expected_rows_;
  std::optional<BitmapIndex> index_;
  std::vector<uint32_t> bins_;
  std::optional<Vector> sole_values_;  // If each of the bins has only one.
  std::vector<PartSearch> terms_;
};

size_t PartCandidates::expected_rows() const { return search_->expected_rows(); }

std::vector<uint32_t> PartCandidates::Rows() const {
  std::vector<uint32_t> rows;
  if (search_->narrows()) {
    const roaring::Roaring found = search_->Rows();
    rows.resize(found.cardinality());
    found.toUint32Array(rows.data());
  } else {
    rows.resize(part_->segment->rows());
    std::iota(rows.begin(), rows.end(), 0);
  }
  if (part_->mask) std::erase_if(rows, [&](uint32_t row) { return part_->mask->Contains(row); });
  return rows;
}

std::optional<std::vector<PartCandidates>> SearchIndexes(const ScanSource& source,
                                                         const ScanContext& context) {
  if (!source.filter) return std::nullopt;
  const TableData& table = *source.table;
  const std::vector<ColumnId> indexed = IndexedAmong(ColumnsOf(*source.filter), table);
  const auto test = indexed.empty() ? std::nullopt : IndexTestOf(source.filter, indexed);
  if (!test) return std::nullopt;

  std::vector<ExprPtr> terms = Conjuncts(source.filter);
  const std::vector<const TablePart*> parts = PossibleParts(table, terms);
  size_t scanned = 0;
  for (const TablePart* part : parts) scanned += part->segment->rows();
  std::vector<PartCandidates> candidates;
  size_t expected = 0;
  for (const TablePart* part : parts) {
    context.cancel.ThrowIfCancelled();
    const auto search = std::make_shared<const PartSearch>(*test, table, *part);
    expected += search->expected_rows();
    if (expected > scanned / kScannedPerFetched) return std::nullopt;
    if (search->finds_none()) continue;
    std::vector<ExprPtr> untested = terms;
    std::erase_if(untested, [&](const ExprPtr& term) { return search->Proves(*term); });
    candidates.emplace_back(*part, search, untested.empty() ? nullptr : MakeConjunction(untested));
  }
  if (source.counters) source.counters->by_index = true;
  return candidates;
}

}  // namespace colonnade
