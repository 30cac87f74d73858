#include "kernels/top_rows.h"

#include <algorithm>
#include <atomic>

#include "expr/functions.h"
#include "scan/part_outputs.h"
#include "scan/part_scan.h"

namespace colonnade {
namespace {

// Beyond this, a parallel sort is faster.
constexpr size_t kMaxHeldRows = 200'000;

struct TopRequest {
  const ScanSource& source;
  std::span<const ExprPtr> outputs;
  std::span<const SortKey> keys;
  size_t limit;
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

// What a row must meet to be worth keeping when the last kept row's first key is `last`.
ExprPtr CanBeat(const TopRequest& request, Value last) {
  const SortKey& key = request.keys.front();
  const ExprPtr& expr = request.outputs[key.column];
  if (AnyNode(*expr, &Expr::is_volatile) || expr->type.id == TypeId::kVoid) return nullptr;
  const bool ties_may_win = request.keys.size() > 1;
  if (std::holds_alternative<std::monostate>(last)) {
    if (!key.nulls_first) return ties_may_win ? nullptr : MakeCall("isnotnull", {expr});
    return ties_may_win ? MakeCall("isnull", {expr}) : MakeConstant(int64_t{0}, TypeId::kBoolean);
  }
  const std::string beats = std::string(key.descending ? ">" : "<") + (ties_may_win ? "=" : "");
  const ExprPtr better = MakeCall(beats, {expr, MakeConstant(std::move(last), expr->type)});
  return key.nulls_first ? MakeCall("or", {better, MakeCall("isnull", {expr})}) : better;
}

// A piece's ranges cut at blocks, with the block that promises the best row first.
std::vector<RowRange> BestFirst(const Piece& piece, const PartExpr& first_key, bool descending) {
  std::vector<RowRange> ranges;
  for (const RowRange& range : piece.ranges) {
    for (size_t row = range.begin; row < range.end; row = ranges.back().end) {
      ranges.push_back({row, std::min(range.end, (row / kBlockRows + 1) * kBlockRows)});
    }
  }
  std::ranges::stable_sort(ranges, {}, [&](const RowRange& range) {
    const Zone zone = first_key.ZoneOf(range.begin / kBlockRows).value_or(Zone{});
    return descending ? ~zone.max : zone.min;
  });
  return ranges;
}

// Likewise for pieces, where the first key is a column of integers.
void OrderBestFirst(std::vector<Piece>& pieces, const TopRequest& request) {
  const SortKey& key = request.keys.front();
  std::vector<std::pair<int64_t, Piece>> ranked;
  for (Piece& piece : pieces) {
    const PartColumns part(*request.source.table, *piece.part);
    const ExprPtr read = ReadStoredIntegers(request.outputs[key.column], part);
    const Column* column = read->kind == Expr::Kind::kColumn ? part.stored(read->id) : nullptr;
    const Zone bounds = column != nullptr ? column->bounds() : Zone{};
    ranked.emplace_back(key.descending ? ~bounds.max : bounds.min, std::move(piece));
  }
  std::ranges::stable_sort(ranked, {}, &decltype(ranked)::value_type::first);
  for (size_t i = 0; i < pieces.size(); ++i) pieces[i] = std::move(ranked[i].second);
}

// One thread's best rows so far.
class Candidates {
 public:
  explicit Candidates(const TopRequest& request)
      : request_(request), held_{NoRows(request.outputs)} {}

  // Returns false if it holds too much.
  bool Read(const Piece& piece) {
    const SortKey& key = request_.keys.front();
    PartScan scan(request_.source, *piece.part);
    PartOutputs outputs(request_.outputs, scan.columns());
    if (threshold_) scan.Tighten(threshold_);
    for (const RowRange& range : BestFirst(piece, outputs[key.column], key.descending)) {
      request_.context.cancel.ThrowIfCancelled();
      scan.Start({&range, 1});
      while (BatchReader* rows = scan.Next()) {
        held_.push_back(outputs.ComputeAll(*rows));
        rows_ += rows->size();
        bytes_ += held_.back().ByteSize();
        if (rows_ / 2 >= request_.limit && Prune()) scan.Tighten(threshold_);
        if (rows_ > kMaxHeldRows ||
            bytes_ * 3 * request_.context.threads > request_.context.memory_bytes) {
          return false;
        }
      }
    }
    return true;
  }

  Batch Held() const { return Batch::Concat(held_); }

 private:
  // Drops all but the best rows, and returns whether there is a new threshold.
  bool Prune() {
    held_ = {Detached(SortRows(Held(), request_.keys, request_.limit))};
    rows_ = request_.limit;
    bytes_ = held_.front().ByteSize();
    Value last = held_.front().columns[request_.keys.front().column].Get(rows_ - 1);
    if (threshold_ && last == last_) return false;
    last_ = last;
    threshold_ = CanBeat(request_, std::move(last));
    return threshold_ != nullptr;
  }

  const TopRequest& request_;
  std::vector<Batch> held_;
  size_t rows_ = 0;
  size_t bytes_ = 0;
  Value last_;
  ExprPtr threshold_;
};

}  // namespace

std::optional<Batch> TopRows(const ScanSource& source, std::span<const ExprPtr> outputs,
                             std::span<const SortKey> keys, size_t limit,
                             const ScanContext& context) {
  if (limit == 0) return NoRows(outputs);
  if (!source.filter && std::min(limit, source.table->LiveRows()) > kMaxHeldRows) return {};
  const TopRequest request{source, outputs, keys, limit, context};
  std::vector<Piece> pieces = SplitForThreads(source, context.threads);
  OrderBestFirst(pieces, request);
  std::vector<Candidates> candidates(UsefulThreads(pieces, context.threads), Candidates(request));
  std::atomic<bool> fits = true;
  context.pool.ForEach(pieces.size(), candidates.size(), [&](size_t index, size_t worker) {
    if (fits && !candidates[worker].Read(pieces[index])) fits = false;
  });
  if (!fits) return std::nullopt;
  std::vector<Batch> found;
  found.reserve(candidates.size());
  for (const Candidates& own : candidates) found.push_back(own.Held());
  return SortRows(Batch::Concat(found), keys, limit);
}

}  // namespace colonnade
