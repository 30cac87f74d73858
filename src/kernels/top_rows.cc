#include "kernels/top_rows.h"

#include <algorithm>
#include <atomic>
#include <string_view>

#include "expr/functions.h"
#include "scan/part_filter.h"
#include "scan/part_outputs.h"
#include "scan/part_scan.h"

namespace colonnade {
namespace {

// Beyond these, a parallel sort is faster. A scan can have the kernels' own, and a stream DuckDB's.
constexpr size_t kMaxHeldOfScan = 200'000;
constexpr size_t kMaxHeldOfStream = 4'000'000;

struct TopRequest {
  const ScanSource& source;
  std::span<const ExprPtr> outputs;
  std::span<const SortKey> keys;
  const ScanContext& context;
};

Batch NoRows(std::span<const ExprPtr> outputs) {
  Batch empty;
  for (const ExprPtr& output : outputs) empty.columns.emplace_back(output->type, 0);
  return empty;
}

// A copy that keeps no other rows' strings alive.
Batch Detached(Batch rows) {
  for (Vector& column : rows.columns) {
    VectorBuilder copy(column.type());
    copy.AppendAll(column);
    column = copy.Finish();
  }
  return rows;
}

// What a key must meet to come before `last`, or to tie with it. nullptr if any value may.
ExprPtr Precedes(const ExprPtr& expr, const SortKey& key, Value last, bool ties_may_win) {
  if (AnyNode(*expr, &Expr::is_volatile) || expr->type.id == TypeId::kVoid) return nullptr;
  if (std::holds_alternative<std::monostate>(last)) {
    if (!key.nulls_first) return ties_may_win ? nullptr : MakeCall("isnotnull", {expr});
    return ties_may_win ? MakeCall("isnull", {expr}) : MakeConstant(int64_t{0}, TypeId::kBoolean);
  }
  const std::string beats = std::string(key.descending ? ">" : "<") + (ties_may_win ? "=" : "");
  const ExprPtr better = MakeCall(beats, {expr, MakeConstant(std::move(last), expr->type)});
  return key.nulls_first ? MakeCall("or", {better, MakeCall("isnull", {expr})}) : better;
}

// What a row must meet by the further keys, given that its first is no worse than last's.
ExprPtr TieBreak(std::span<const ExprPtr> exprs, std::span<const SortKey> keys,
                 std::span<const Value> last) {
  if (exprs.size() == 1) return nullptr;
  const ExprPtr better = Precedes(exprs[0], keys[0], last[0], /*ties_may_win=*/false);
  ExprPtr wins = Precedes(exprs[1], keys[1], last[1], /*ties_may_win=*/keys.size() > 2);
  if (const ExprPtr rest = TieBreak(exprs.subspan(1), keys.subspan(1), last.subspan(1))) {
    wins = wins ? MakeCall("and", {wins, rest}) : rest;
  }
  return better && wins ? MakeCall("or", {better, wins}) : nullptr;
}

// Whether one of the filter's terms is sure to reject the rows where `column` is NULL.
bool RejectsNulls(const ExprPtr& filter, ColumnId column) {
  static constexpr std::string_view kTests[] = {"isnotnull", "=", "<>", "<", "<=", ">", ">="};
  const auto is_column = [column](const ExprPtr& arg) {
    const Expr& read = arg->IsCall("cast") ? *arg->args.front() : *arg;
    return read.kind == Expr::Kind::kColumn && read.id == column;
  };
  return filter && std::ranges::any_of(Conjuncts(filter), [&](const ExprPtr& term) {
           return std::ranges::any_of(kTests, [&](auto test) { return term->IsCall(test); }) &&
                  std::ranges::any_of(term->args, is_column);
         });
}

// A piece's ranges cut at blocks, with the block that promises the best row first.
std::vector<RowRange> BestFirst(const Piece& piece, const PartExpr& first_key, bool descending) {
  std::vector<RowRange> ranges;
  for (const RowRange& range : piece.ranges) {
    for (size_t row = range.begin; row < range.end; row = ranges.back().end) {
      ranges.push_back({row, std::min(range.end, (row / kBlockRows + 1) * kBlockRows)});
    }
  }
  std::array<int64_t, kMaxSegmentBlocks> rank{};
  for (const RowRange& range : ranges) {
    const Zone zone = first_key.ZoneOf(range.begin / kBlockRows).value_or(Zone{});
    rank[range.begin / kBlockRows] = descending ? ~zone.max : zone.min;
  }
  std::ranges::stable_sort(ranges, {},
                           [&](const RowRange& range) { return rank[range.begin / kBlockRows]; });
  return ranges;
}

// Likewise for pieces, where the first key is a column of integers. Returns whether it is in all.
bool OrderBestFirst(std::vector<Piece>& pieces, const TopRequest& request) {
  bool all_bounded = true;
  const SortKey& key = request.keys.front();
  std::vector<std::pair<int64_t, Piece>> ranked;
  for (Piece& piece : pieces) {
    const PartColumns part(*request.source.table, *piece.part);
    const ExprPtr read = ReadStoredIntegers(request.outputs[key.column], part);
    const Column* column = read->kind == Expr::Kind::kColumn ? part.stored(read->id) : nullptr;
    all_bounded &= column != nullptr && column->holds_integers() && read->type.is_integer();
    const Zone bounds = column != nullptr ? column->bounds() : Zone{};
    ranked.emplace_back(key.descending ? ~bounds.max : bounds.min, std::move(piece));
  }
  std::ranges::stable_sort(ranked, {}, &decltype(ranked)::value_type::first);
  for (size_t i = 0; i < pieces.size(); ++i) pieces[i] = std::move(ranked[i].second);
  return all_bounded;
}

// The best rows so far.
class Candidates {
 public:
  // `tested` compute one or more of the first sort keys from what threshold() will be applied to.
  Candidates(Batch no_rows, std::vector<ExprPtr> tested, std::span<const SortKey> keys,
             size_t limit)
      : tested_(std::move(tested)), keys_(keys), limit_(limit), held_{std::move(no_rows)} {}

  // Returns whether the threshold changed.
  bool Add(Batch rows) {
    rows_ += rows.rows;
    bytes_ += rows.ByteSize();
    held_.push_back(std::move(rows));
    return rows_ / 2 >= limit_ && Prune();
  }

  // What a row must meet to be worth adding. May be nullptr.
  const ExprPtr& threshold() const { return threshold_; }
  // The same for a row whose first key is not NULL. It rules out blocks that hold NULLs too.
  ExprPtr ThresholdOfValues() const {
    if (!threshold_ || std::holds_alternative<std::monostate>(last_[0])) return threshold_;
    SortKey key = keys_[0];
    key.nulls_first = false;
    return Precedes(tested_[0], key, last_[0], /*ties_may_win=*/keys_.size() > 1);
  }
  // What a row that meets the threshold must meet too. May be nullptr.
  const ExprPtr& tie_break() const { return tie_break_; }
  // Sorting holds the rows three times: as read, joined and in order.
  bool Fits(size_t max_rows, size_t memory_bytes) const {
    return rows_ <= max_rows && 3 * bytes_ <= memory_bytes;
  }
  Batch Held() const { return Batch::Concat(held_); }

 private:
  bool Prune() {
    held_ = {Detached(SortRows(Held(), keys_, limit_))};
    rows_ = limit_;
    bytes_ = held_.front().ByteSize();
    std::vector<Value> last;
    for (const SortKey& key : keys_.first(tested_.size())) {
      last.push_back(held_.front().columns[key.column].Get(rows_ - 1));
    }
    if (threshold_ && last == last_) return false;
    last_ = std::move(last);
    threshold_ = Precedes(tested_[0], keys_[0], last_[0], /*ties_may_win=*/keys_.size() > 1);
    tie_break_ = TieBreak(tested_, keys_, last_);
    return threshold_ != nullptr;
  }

  std::vector<ExprPtr> tested_;
  std::span<const SortKey> keys_;
  size_t limit_;
  std::vector<Batch> held_;
  size_t rows_ = 0;
  size_t bytes_ = 0;
  std::vector<Value> last_;
  ExprPtr threshold_;
  ExprPtr tie_break_;
};

// Returns false if the candidates grow too many.
bool ReadPiece(const Piece& piece, const TopRequest& request, Candidates& candidates) {
  const SortKey& key = request.keys.front();
  const ScanContext& context = request.context;
  PartScan scan(request.source, *piece.part);
  PartOutputs outputs(request.outputs, scan.columns());
  const ExprPtr read = ReadStoredIntegers(request.outputs[key.column], scan.columns());
  const bool only_values =
      read->kind == Expr::Kind::kColumn && RejectsNulls(request.source.filter, read->id);
  const auto tighten = [&] {
    scan.Tighten(only_values ? candidates.ThresholdOfValues() : candidates.threshold());
  };
  if (candidates.threshold()) tighten();
  if (scan.SkipsAll()) return true;
  for (const RowRange& range : BestFirst(piece, outputs[key.column], key.descending)) {
    context.cancel.ThrowIfCancelled();
    scan.Start({&range, 1});
    while (BatchReader* rows = scan.Next()) {
      if (candidates.Add(outputs.ComputeAll(*rows))) tighten();
      if (!candidates.Fits(kMaxHeldOfScan, context.memory_bytes / context.threads)) return false;
    }
  }
  return true;
}

}  // namespace

std::optional<Batch> TopRows(const ScanSource& source, std::span<const ExprPtr> outputs,
                             std::span<const SortKey> keys, size_t limit,
                             const ScanContext& context) {
  if (limit == 0) return NoRows(outputs);
  if (limit > kMaxHeldOfScan && EstimateRows(source) > kMaxHeldOfScan) return {};
  const TopRequest request{source, outputs, keys, context};
  std::vector<Piece> pieces = SplitForThreads(source, context.threads);
  // Zone maps lead straight to a table's least or greatest, sooner than a second thread wakes.
  const bool is_direct =
      OrderBestFirst(pieces, request) && !source.filter && limit == 1 && keys.size() == 1;
  std::vector<Candidates> candidates(
      is_direct ? 1 : UsefulThreads(pieces, context.threads),
      Candidates(NoRows(outputs), {outputs[keys.front().column]}, keys, limit));
  std::atomic<bool> fits = true;
  context.pool.ForEach(pieces.size(), candidates.size(), [&](size_t index, size_t worker) {
    if (fits && !ReadPiece(pieces[index], request, candidates[worker])) fits = false;
  });
  if (!fits) return std::nullopt;
  std::vector<Batch> found;
  found.reserve(candidates.size());
  for (const Candidates& own : candidates) found.push_back(own.Held());
  return SortRows(Batch::Concat(found), keys, limit);
}

std::optional<Batch> TopRows(BatchSource& rows, std::span<const SortKey> keys, size_t limit,
                             size_t memory_bytes) {
  std::optional<Batch> batch = limit > 0 ? rows.Next() : std::nullopt;
  if (!batch) return Batch();
  // Groups ordered by their counts mostly tie on the first key. A scan tests only that one, since
  // it prepares each new threshold for each part.
  constexpr size_t kMaxTestedKeys = 3;
  std::vector<ExprPtr> tested;
  for (const SortKey& key : keys.first(std::min(keys.size(), kMaxTestedKeys))) {
    tested.push_back(
        MakeColumn(static_cast<ColumnId>(key.column), batch->columns[key.column].type()));
  }
  Candidates candidates(batch->Slice(0, 0), std::move(tested), keys, limit);
  for (; batch; batch = rows.Next()) {
    const ExprPtr& threshold = candidates.threshold();
    if (threshold) batch = RowsWhere(*threshold, *batch);
    // Apart, since it is dearer and few rows reach it unless many tie.
    const ExprPtr& tie_break = candidates.tie_break();
    if (tie_break && batch->rows > 0) batch = RowsWhere(*tie_break, *batch);
    if (batch->rows > 0) candidates.Add(*std::move(batch));
    if (!candidates.Fits(kMaxHeldOfStream, memory_bytes)) return std::nullopt;
  }
  return SortRows(candidates.Held(), keys, limit);
}

}  // namespace colonnade
