#include "sql/kernel_path/kernel_path.h"

#include <algorithm>
#include <limits>

#include "expr/functions.h"
#include "kernels/aggregate_rows.h"
#include "kernels/range_sort.h"
#include "kernels/sorted_rows.h"
#include "kernels/top_rows.h"
#include "sql/kernel_path/window_run.h"
#include "sql/plan/plan_walk.h"
#include "streams/indexed_rows.h"
#include "streams/stream_steps.h"

namespace colonnade {
namespace {

using Stream = std::unique_ptr<BatchSource>;

constexpr size_t kNoLimit = std::numeric_limits<size_t>::max();
// Inlining a projection repeats its expressions, which must not go on without bound.
constexpr size_t kMaxInlinedNodes = 10'000;

// Steps that one scan does whole: their columns, as expressions over the table's.
struct FusedScan {
  ExprPtr Inline(const ExprPtr& expr, const Plan& producer) const {
    return Rewrite(expr, [&](const ExprPtr& node) {
      return node->kind == Expr::Kind::kColumn ? columns[PositionOf(node->id, producer.columns)]
                                               : nullptr;
    });
  }

  // A volatile column that is used twice would be computed twice.
  bool CanInline() const {
    size_t nodes = 0;
    return std::ranges::none_of(columns, [&](const ExprPtr& column) {
      return AnyNode(*column, [&](const Expr& node) {
        return node.is_volatile || (!node.args.empty() && ++nodes > kMaxInlinedNodes);
      });
    });
  }

  const Plan* scan = nullptr;
  std::vector<ExprPtr> filters;  // Beside the scan step's own.
  std::vector<ExprPtr> columns;
};

std::optional<FusedScan> Fuse(const Plan& plan) {
  if (std::holds_alternative<ScanStep>(plan.step)) {
    FusedScan fused{.scan = &plan};
    for (ColumnId i = 0; i < plan.columns.size(); ++i) {
      fused.columns.push_back(MakeColumn(i, plan.columns[i].type));
    }
    return fused;
  }
  const auto* filter = std::get_if<FilterStep>(&plan.step);
  const auto* project = std::get_if<ProjectStep>(&plan.step);
  if (filter == nullptr && project == nullptr) return std::nullopt;
  const Plan& input = *plan.inputs.front();
  std::optional<FusedScan> fused = Fuse(input);
  if (!fused || !fused->CanInline()) return std::nullopt;
  if (filter != nullptr) {
    fused->filters.push_back(fused->Inline(filter->predicate, input));
    return fused;
  }
  std::vector<ExprPtr> columns;
  for (const ExprPtr& expr : project->exprs) columns.push_back(fused->Inline(expr, input));
  fused->columns = std::move(columns);
  return fused;
}

// Such rows come as one stream, which the kernels would group on one thread.
bool ReadsSeveralTables(const Plan& plan) {
  return !plan.inputs.empty() && (plan.inputs.size() > 1 || ReadsSeveralTables(*plan.inputs[0]));
}

// Each method returns nullptr if the kernels run out of memory.
class Runner {
 public:
  Runner(const Plan& root, const QueryInputs& inputs, const ScanContext& context)
      : root_(root), inputs_(inputs), context_(context) {}

  // Only the first `wanted` rows will be read.
  Stream Run(const Plan& plan, size_t wanted) const {
    if (const std::optional<FusedScan> fused = Fuse(plan)) return Scan(SourceOf(*fused), *fused);
    if (const auto* values = std::get_if<ValuesStep>(&plan.step)) return StreamOf(values->rows);
    if (IsAnyOf<SetStep>(plan)) {
      std::vector<Stream> parts;
      for (const PlanPtr& part : plan.inputs) parts.push_back(Run(*part, wanted));
      return Chained(std::move(parts));
    }
    const Plan& input = *plan.inputs.front();
    if (const auto* grouping = std::get_if<AggregateStep>(&plan.step))
      return Group(*grouping, input);
    if (const auto* sort = std::get_if<SortStep>(&plan.step)) return Sort(*sort, input, wanted);
    if (IsAnyOf<WindowStep>(plan)) return Windows(plan);
    if (const auto* limit = std::get_if<LimitStep>(&plan.step)) {
      const size_t count = std::min<size_t>({wanted, limit->count, kNoLimit - limit->offset});
      Stream rows = Run(input, limit->offset + count);
      return rows ? Limited(std::move(rows), limit->offset, count) : nullptr;
    }
    if (const auto* filter = std::get_if<FilterStep>(&plan.step)) {
      Stream rows = Run(input, kNoLimit);
      return rows ? Filtered(std::move(rows), ByPosition(filter->predicate, input.columns))
                  : nullptr;
    }
    std::vector<ExprPtr> exprs = std::get<ProjectStep>(plan.step).exprs;
    for (ExprPtr& expr : exprs) expr = ByPosition(expr, input.columns);
    Stream rows = Run(input, wanted);
    return rows ? Projected(std::move(rows), std::move(exprs)) : nullptr;
  }

 private:
  QueryInput SourceOf(const FusedScan& fused) const {
    QueryInput source = inputs_.at(fused.scan);
    if (!fused.filters.empty()) Narrow(source, MakeConjunction(fused.filters));
    UseIndexes(source, context_);
    return source;
  }

  Stream Scan(QueryInput source, const FusedScan& fused) const {
    return std::visit(
        [&](auto& table) { return StreamRows(std::move(table), fused.columns, context_); }, source);
  }

  Stream Group(AggregateStep step, const Plan& input) const {
    const auto rewrite = [&](const auto& bind) {
      for (ExprPtr& key : step.keys) key = bind(key);
      for (Aggregate& aggregate : step.aggregates) {
        for (ExprPtr& argument : aggregate.args) argument = bind(argument);
      }
    };
    std::vector<Stream> streams;
    const std::optional<FusedScan> fused = Fuse(input);
    if (!fused || !fused->CanInline()) {
      rewrite([&](const ExprPtr& expr) { return ByPosition(expr, input.columns); });
      if (!streams.emplace_back(Run(input, kNoLimit))) return nullptr;
      return AggregateRows(streams, step.keys, step.aggregates, context_);
    }
    rewrite([&](const ExprPtr& expr) { return fused->Inline(expr, input); });
    QueryInput source = SourceOf(*fused);
    if (const auto* segments = std::get_if<ScanSource>(&source)) {
      Stream sorted =
          step.aggregates.empty() ? ManyDistinctRows(*segments, step.keys, context_) : nullptr;
      return sorted ? std::move(sorted)
                    : AggregateRows(*segments, step.keys, step.aggregates, context_);
    }
    // The scan computes each expression, and so reads only the columns that they need.
    std::vector<ExprPtr> outputs;
    rewrite([&](const ExprPtr& expr) {
      outputs.push_back(expr);
      return MakeColumn(static_cast<ColumnId>(outputs.size() - 1), expr->type);
    });
    return AggregateRows(Shares(std::move(source), outputs), step.keys, step.aggregates, context_);
  }

  // A stream for each thread.
  std::vector<Stream> Shares(QueryInput source, const std::vector<ExprPtr>& outputs) const {
    auto* const segments = std::get_if<ScanSource>(&source);
    const std::shared_ptr scan =
        segments != nullptr ? SharedScan::Open(std::move(*segments), outputs)
                            : OpenScan(std::get<StreamedTable>(std::move(source)), outputs);
    std::vector<Stream> streams(std::clamp<size_t>(scan->pieces(), 1, context_.threads));
    for (Stream& stream : streams) stream = ReadBatches(scan, outputs.size());
    return streams;
  }

  Stream Windows(const Plan& plan) const {
    const Plan& input = *plan.inputs.front();
    const WindowRun run(plan, ColumnsNamed(root_));
    std::vector<ExprPtr> carried = run.carried();
    if (const std::optional<FusedScan> fused = Fuse(input); fused && fused->CanInline()) {
      for (ExprPtr& expr : carried) expr = fused->Inline(expr, input);
      return run.Start(Shares(SourceOf(*fused), carried), context_);
    }
    Stream rows = Run(input, kNoLimit);
    if (!rows) return nullptr;
    for (ExprPtr& expr : carried) expr = ByPosition(expr, input.columns);
    rows = Projected(std::move(rows), std::move(carried));
    return run.Start({&rows, 1}, context_);
  }

  Stream Sort(const SortStep& step, const Plan& input, size_t wanted) const {
    std::vector<SortKey> keys;
    for (const SortStep::Key& key : step.keys) {
      keys.push_back({PositionOf(key.column, input.columns), key.descending, key.nulls_first});
    }
    std::optional<Batch> top;
    const std::optional<FusedScan> fused = Fuse(input);
    const QueryInput source = fused ? SourceOf(*fused) : StreamedTable();
    if (const auto* segments = std::get_if<ScanSource>(&source)) {
      top = TopRows(*segments, fused.value().columns, keys, wanted, context_);
      if (!top) {
        Stream packed = SortedRows(*segments, fused->columns, keys, context_);
        return packed ? std::move(packed)
                      : SortByRanges(Shares(source, fused->columns), keys, context_);
      }
    } else if (const Stream rows = fused ? Scan(source, *fused) : Run(input, kNoLimit)) {
      top = TopRows(*rows, keys, wanted, context_.memory_bytes);
    }
    return top ? StreamOf(*std::move(top)) : nullptr;
  }

  const Plan& root_;
  const QueryInputs& inputs_;
  const ScanContext& context_;
};

}  // namespace

bool KernelsCanRun(const Plan& plan) {
  if (plan.inputs.empty()) return true;
  if (const auto* set = std::get_if<SetStep>(&plan.step)) {
    // Plain scans hold no memory, and so can all be open at once.
    return set->kind == SetStep::Kind::kUnion && set->all &&
           std::ranges::all_of(plan.inputs, [](const PlanPtr& part) {
             return KernelsCanRun(*part) && (IsAnyOf<SetStep>(*part) || Fuse(*part));
           });
  }
  if (const auto* windows = std::get_if<WindowStep>(&plan.step)) {
    if (!WindowRun::Suits(*windows)) return false;
  } else if (!IsAnyOf<FilterStep, ProjectStep, AggregateStep, SortStep, LimitStep>(plan)) {
    return false;
  }
  const auto* grouping = std::get_if<AggregateStep>(&plan.step);
  bool can =
      grouping == nullptr ||
      (std::ranges::all_of(grouping->aggregates, KernelsCanAggregate) && !ReadsSeveralTables(plan));
  ForEachSubquery(plan, [&](const Expr& /*subquery*/) { can = false; });
  return can && KernelsCanRun(*plan.inputs.front());
}

Stream RunOnKernels(const Plan& plan, const QueryInputs& inputs, const ScanContext& context) {
  return Runner(plan, inputs, context).Run(plan, kNoLimit);
}

void UseIndexes(QueryInput& input, const ScanContext& context) {
  const auto* segments = std::get_if<ScanSource>(&input);
  if (auto few = segments != nullptr ? IndexedRows(*segments, context) : std::nullopt) {
    input = *std::move(few);
  }
}

void KeepLeaders(const Plan& plan, Leaders leaders, QueryInputs& inputs,
                 const ScanContext& context) {
  const std::optional<FusedScan> fused =
      KernelsCanRun(plan) && !IsCorrelated(plan) ? Fuse(plan) : std::nullopt;
  if (!fused || !fused->CanInline() || !fused->filters.empty()) return;
  auto* const source = std::get_if<ScanSource>(&inputs.at(fused->scan));
  if (source == nullptr) return;
  for (ExprPtr& key : leaders.group_keys) key = fused->Inline(key, plan);
  leaders.sort_key = fused->Inline(leaders.sort_key, plan);
  std::shared_ptr<const TableData> table = MaskFollowers(*source, leaders, context);
  if (!table) return;
  if (source->counters) source->counters->by_rank = true;
  *source = {std::move(table)};
}

void Narrow(QueryInput& input, const ExprPtr& condition) {
  ExprPtr& filter = std::visit([](auto& table) -> ExprPtr& { return table.filter; }, input);
  filter = filter ? MakeConjunction({condition, filter}) : condition;
}

}  // namespace colonnade
