#include "sql/optimise/kernel_parts.h"

#include <algorithm>
#include <map>

#include "sql/kernel_path/kernel_path.h"
#include "sql/optimise/same_rows.h"
#include "sql/plan/plan_walk.h"

namespace colonnade {
namespace {

// Whether its rows are groups or a top few, and so far fewer than its table's.
bool Condenses(const Plan& plan) {
  if (IsAnyOf<AggregateStep>(plan)) return true;
  if (IsAnyOf<LimitStep>(plan) && IsAnyOf<SortStep>(*plan.inputs.front())) return true;
  return IsAnyOf<FilterStep, ProjectStep, LimitStep>(plan) && Condenses(*plan.inputs.front());
}

bool RunsAlone(const Plan& plan) { return KernelsCanRun(plan) && !IsCorrelated(plan); }

class PartRunner {
 public:
  PartRunner(Query query, QueryInputs& inputs, const ScanContext& context)
      : query_(std::move(query)), inputs_(inputs), computer_(inputs, context) {}

  Query Run() && {
    ShareRepeatedAggregates();
    // A subquery comes before those that use it.
    for (PlanPtr& subquery : query_.subqueries) subquery = Replace(WithValues(subquery));
    query_.root = WithValues(query_.root);
    if (!KernelsCanRun(*query_.root)) query_.root = Replace(query_.root);
    return std::move(query_);
  }

 private:
  void ShareRepeatedAggregates() {
    // Each is compared with every other.
    constexpr size_t kMaxCompared = 100;
    std::vector<const Plan*> aggregates;
    ForEachStep(query_, [&](const Plan& plan) {
      if (IsAnyOf<AggregateStep>(plan) && aggregates.size() < kMaxCompared && RunsAlone(plan)) {
        aggregates.push_back(&plan);
      }
    });
    std::map<const Plan*, PlanPtr> results;
    for (auto first = aggregates.begin(); first != aggregates.end(); ++first) {
      for (auto later = first + 1; later != aggregates.end(); ++later) {
        if (results.contains(*later) || !YieldSameRows(**first, **later)) continue;
        if (!results.contains(*first)) results[*first] = computer_.Compute(**first);
        const PlanPtr& rows = results[*first];
        results[*later] =
            rows ? std::make_shared<const Plan>(Plan{rows->step, {}, (*later)->columns}) : nullptr;
      }
    }
    const std::function<PlanPtr(const PlanPtr&)> share = [&](const PlanPtr& plan) {
      const auto found = results.find(plan.get());
      return found != results.end() && found->second ? found->second : MapInputs(plan, share);
    };
    query_.root = share(query_.root);
    std::ranges::transform(query_.subqueries, query_.subqueries.begin(), share);
  }

  PlanPtr WithValues(const PlanPtr& plan) {
    const PlanPtr below = MapInputs(plan, [this](const PlanPtr& in) { return WithValues(in); });
    const PlanPtr result = MapExprs(below, [this](const ExprPtr& expr) {
      return Rewrite(expr, [this](const ExprPtr& node) { return ValueOf(*node); });
    });
    return result != below && IsAnyOf<FilterStep>(*result) ? MoveIntoScan(result) : result;
  }

  // nullptr unless it is a subquery whose one value is known.
  ExprPtr ValueOf(const Expr& node) const {
    if (node.kind != Expr::Kind::kSubquery || node.name != "scalar") return nullptr;
    const auto* values = std::get_if<ValuesStep>(&query_.subqueries[node.id]->step);
    if (values == nullptr || values->rows.rows > 1) return nullptr;
    const Batch& rows = values->rows;
    return MakeConstant(rows.rows == 0 ? Value() : rows.columns.front().Get(0), node.type);
  }

  PlanPtr MoveIntoScan(const PlanPtr& filter) {
    const PlanPtr& scan = filter->inputs.front();
    if (!IsAnyOf<ScanStep>(*scan)) return filter;
    std::vector<ExprPtr> staying;
    for (const ExprPtr& term : Conjuncts(std::get<FilterStep>(filter->step).predicate)) {
      if (!CanCompute(*term, *scan)) {
        staying.push_back(term);
      } else {
        Narrow(inputs_.at(scan.get()), ByPosition(term, scan->columns));
      }
    }
    return RowsPassing(scan, std::move(staying));
  }

  PlanPtr Replace(const PlanPtr& plan) {
    if (!Condenses(*plan) || !RunsAlone(*plan)) {
      return MapInputs(plan, [this](const PlanPtr& input) { return Replace(input); });
    }
    const PlanPtr computed = computer_.Compute(*plan);
    return computed ? computed : plan;
  }

  Query query_;
  QueryInputs& inputs_;
  PartComputer computer_;
};

}  // namespace

PlanPtr PartComputer::Compute(const Plan& plan) {
  const std::unique_ptr<BatchSource> source = RunOnKernels(plan, inputs_, context_);
  if (!source) return nullptr;
  std::vector<Batch> batches(1);
  for (const PlanColumn& column : plan.columns) batches[0].columns.emplace_back(column.type, 0);
  size_t bytes = bytes_held_;
  while (std::optional<Batch> batch = source->Next()) {
    bytes += batch->ByteSize();
    if (bytes > context_.memory_bytes / 8) return nullptr;
    batches.push_back(*std::move(batch));
  }
  bytes_held_ = bytes;
  return std::make_shared<const Plan>(Plan{ValuesStep{Batch::Concat(batches)}, {}, plan.columns});
}

Query RunKernelParts(const Query& query, QueryInputs& inputs, const ScanContext& context) {
  return PartRunner(query, inputs, context).Run();
}

}  // namespace colonnade
