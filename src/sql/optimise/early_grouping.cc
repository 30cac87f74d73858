#include "sql/optimise/early_grouping.h"

#include <algorithm>
#include <array>
#include <set>

#include "expr/functions.h"
#include "scan/column_summary.h"
#include "scan/part_scan.h"
#include "sql/optimise/kernel_parts.h"
#include "sql/plan/plan_walk.h"

namespace colonnade {
namespace {

// Grouping must leave at most one row of this many.
constexpr double kMinRowsPerGroup = 4;
constexpr size_t kMinGroupedRows = 20'000;

// A scan among the joins and filters under an aggregate.
struct Joined {
  PlanPtr scan;
  bool padded;  // An outer join may put NULLs in its place.
};

void ListJoined(const PlanPtr& top, bool padded, std::vector<Joined>& scans,
                std::vector<const Plan*>& steps) {
  using Kind = JoinStep::Kind;
  const Plan& plan = *top;
  if (IsAnyOf<ScanStep>(plan)) scans.push_back({top, padded});
  if (!IsAnyOf<JoinStep, FilterStep>(plan)) return;
  steps.push_back(&plan);
  const auto* join = std::get_if<JoinStep>(&plan.step);
  const Kind kind = join != nullptr ? join->kind : Kind::kSemi;
  ListJoined(plan.inputs[0], padded || kind == Kind::kRight || kind == Kind::kFull, scans, steps);
  if (kind == Kind::kSemi || kind == Kind::kAnti) return;
  ListJoined(plan.inputs[1], padded || kind == Kind::kLeft || kind == Kind::kFull, scans, steps);
}

// Whether the aggregate can be computed from parts, each of some rows of that scan alone.
bool Splits(const Aggregate& aggregate, const Joined& joined) {
  constexpr std::array<std::string_view, 4> kSplitting = {"count", "sum", "min", "max"};
  if (aggregate.distinct || std::ranges::count(kSplitting, aggregate.name) == 0) return false;
  return std::ranges::none_of(aggregate.args, [&](const ExprPtr& argument) {
    // Any other expression may have a value for a row of NULLs.
    if (joined.padded && argument->kind != Expr::Kind::kColumn) return true;
    return AnyNode(*argument, [&](const Expr& node) {
      return node.kind == Expr::Kind::kColumn && !HasColumn(*joined.scan, node.id);
    });
  });
}

ExprPtr Reference(const PlanColumn& column) { return MakeColumn(column.id, column.type); }
ExprPtr BigInt(int64_t value) { return MakeConstant(value, TypeId::kBigInt); }

class EarlyGrouper {
 public:
  EarlyGrouper(const Query& query, const QueryInputs& inputs, const ScanContext& context)
      : inputs_(inputs), computer_(inputs, context) {
    ForEachStep(query, [this](const Plan& plan) {
      for (const PlanColumn& column : plan.columns) next_id_ = std::max(next_id_, column.id + 1);
    });
  }

  PlanPtr Visit(const PlanPtr& written) {
    PlanPtr plan = MapInputs(written, [this](const PlanPtr& input) { return Visit(input); });
    const auto* grouping = std::get_if<AggregateStep>(&plan->step);
    if (grouping == nullptr) return plan;
    std::vector<Joined> scans;
    std::vector<const Plan*> steps;
    ListJoined(plan->inputs.front(), false, scans, steps);
    if (std::ranges::none_of(steps, [](const Plan* step) { return IsAnyOf<JoinStep>(*step); })) {
      return plan;
    }
    bool is_opaque = false;
    const auto check = [&](const Expr& node) {
      is_opaque |= node.is_volatile || node.kind == Expr::Kind::kSubquery;
    };
    std::set<ColumnId> needed;
    ForEachNode(*plan, check);
    for (const ExprPtr& key : grouping->keys) {
      for (const ColumnId column : ColumnsOf(*key)) needed.insert(column);
    }
    for (const Plan* step : steps) {
      ForEachNode(*step, [&](const Expr& node) {
        check(node);
        if (node.kind == Expr::Kind::kColumn) needed.insert(node.id);
      });
    }
    const Joined* best = nullptr;
    double most_saved = 0;
    for (const Joined& joined : scans) {
      const auto splits = [&](const Aggregate& aggregate) { return Splits(aggregate, joined); };
      if (is_opaque || !std::ranges::all_of(grouping->aggregates, splits)) continue;
      const double saved = RowsSaved(*joined.scan, needed);
      if (saved > most_saved) best = &joined;
      most_saved = std::max(most_saved, saved);
    }
    const PlanPtr split = best != nullptr ? Split(*plan, *best, needed) : nullptr;
    return split ? split : plan;
  }

 private:
  double RowsSaved(const Plan& scan, const std::set<ColumnId>& needed) const {
    const auto* source = std::get_if<ScanSource>(&inputs_.at(&scan));
    if (source == nullptr || source->table->LiveRows() < kMinGroupedRows) return 0;
    double groups = 1;
    bool has_key = false;
    for (ColumnId i = 0; i < scan.columns.size(); ++i) {
      if (!needed.contains(scan.columns[i].id)) continue;
      // The two zeros share a group, though an expression can tell them apart.
      if (scan.columns[i].type.physical() == Physical::kDouble) return 0;
      groups *= static_cast<double>(Summarise(*source->table, i).distinct);
      has_key = true;
    }
    // Without a key there would be a group even of no rows.
    if (!has_key || groups * kMinRowsPerGroup > static_cast<double>(source->table->LiveRows()))
      return 0;
    const auto rows = static_cast<double>(EstimateRows(*source));
    return groups * kMinRowsPerGroup <= rows ? rows - groups : 0;
  }

  PlanColumn NewColumn(const Type& type) { return {next_id_++, type}; }

  // Returns nullptr if the groups do not fit in memory.
  PlanPtr Split(const Plan& plan, const Joined& joined, const std::set<ColumnId>& needed) {
    const auto& whole = std::get<AggregateStep>(plan.step);
    Plan early{AggregateStep{.aggregates = whole.aggregates}, {joined.scan}};
    Plan late{AggregateStep{.keys = whole.keys}};
    ProjectStep finish;
    // The keys keep their ids, so that the steps above need no change.
    for (const PlanColumn& column : joined.scan->columns) {
      if (!needed.contains(column.id)) continue;
      std::get<AggregateStep>(early.step).keys.push_back(Reference(column));
      early.columns.push_back(column);
    }
    for (const ExprPtr& key : whole.keys) {
      finish.exprs.push_back(Reference(late.columns.emplace_back(NewColumn(key->type))));
    }
    for (const Aggregate& aggregate : whole.aggregates) {
      const bool counts = aggregate.name == "count";
      ExprPtr part = Reference(early.columns.emplace_back(NewColumn(aggregate.type)));
      if (aggregate.args.empty() && joined.padded) part = MakeCall("coalesce", {part, BigInt(1)});
      const Type type = counts ? Type::Decimal(Type::kMaxPrecision, 0) : aggregate.type;
      std::get<AggregateStep>(late.step).aggregates.push_back(
          {.name = counts ? "sum" : aggregate.name, .args = {part}, .type = type});
      const ExprPtr total = Reference(late.columns.emplace_back(NewColumn(type)));
      finish.exprs.push_back(
          counts ? MakeCall("coalesce", {MakeCast(total, TypeId::kBigInt), BigInt(0)}) : total);
    }
    const PlanPtr groups = computer_.Compute(early);
    if (!groups) return nullptr;
    late.inputs = {Replace(plan.inputs.front(), joined.scan, groups)};
    return std::make_shared<const Plan>(
        Plan{std::move(finish), {std::make_shared<const Plan>(std::move(late))}, plan.columns});
  }

  // Also gives the steps above the scan their new columns.
  static PlanPtr Replace(const PlanPtr& plan, const PlanPtr& scan, const PlanPtr& groups) {
    if (plan == scan) return groups;
    const PlanPtr changed =
        MapInputs(plan, [&](const PlanPtr& input) { return Replace(input, scan, groups); });
    if (changed == plan) return plan;
    Plan result = *changed;
    const auto scanned = [&](const PlanColumn& column) { return HasColumn(*scan, column.id); };
    const auto place = std::ranges::find_if(result.columns, scanned) - result.columns.begin();
    std::erase_if(result.columns, scanned);
    result.columns.insert(result.columns.begin() + place, groups->columns.begin(),
                          groups->columns.end());
    return std::make_shared<const Plan>(std::move(result));
  }

  const QueryInputs& inputs_;
  PartComputer computer_;
  ColumnId next_id_ = 0;
};

}  // namespace

Query GroupBeforeJoins(const Query& query, const QueryInputs& inputs, const ScanContext& context) {
  EarlyGrouper grouper(query, inputs, context);
  Query result{grouper.Visit(query.root)};
  for (const PlanPtr& subquery : query.subqueries)
    result.subqueries.push_back(grouper.Visit(subquery));
  return result;
}

}  // namespace colonnade
