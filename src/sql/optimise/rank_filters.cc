#include "sql/optimise/rank_filters.h"

#include <algorithm>

#include "scan/value_ranges.h"
#include "sql/kernel_path/kernel_path.h"
#include "sql/plan/plan_walk.h"

namespace colonnade {
namespace {

// These depend only on the rows before a row, and so do not change when later ones go.
bool IsRank(const WindowStep::Call& call) {
  const std::string& name = call.function.name;
  return name == "row_number" || name == "rank" || name == "dense_rank";
}

// The highest value of `column` that passes, or 0 if there is none.
size_t LastPlace(const ExprPtr& predicate, ColumnId column) {
  const auto ranges = RangesOf(predicate, column);
  const auto* last =
      ranges && !ranges->empty() ? std::get_if<int64_t>(&ranges->back().high) : nullptr;
  return last != nullptr ? std::max<int64_t>(*last, 0) : 0;
}

std::optional<Leaders> LeadersWanted(const ExprPtr& predicate, const Plan& ranked) {
  const std::vector<WindowStep::Call>& calls = std::get<WindowStep>(ranked.step).calls;
  const Window& window = calls.front().window;
  const auto is_alike = [&](const auto& call) {
    return IsRank(call) && SameOrder(call.window, window);
  };
  const auto is_plain = [&](const ExprPtr& key) {
    return CanCompute(*key, *ranked.inputs.front());
  };
  if (window.order.empty() || !std::ranges::all_of(calls, is_alike) ||
      !std::ranges::all_of(window.partition, is_plain))
    return {};
  const auto& [key, descending, nulls_first] = window.order.front();
  if (!is_plain(key) || key->type.is_nested()) return {};
  const auto ranks = std::span(ranked.columns).last(calls.size());
  for (size_t i = 0; i < calls.size(); ++i) {
    if (const size_t places = LastPlace(predicate, ranks[i].id)) {
      return Leaders{window.partition, key,    descending,
                     nulls_first,      places, calls[i].function.name == "dense_rank"};
    }
  }
  return {};
}

}  // namespace

void ApplyRankFilters(const Query& query, QueryInputs& inputs, const ScanContext& context) {
  ForEachStep(query, [&](const Plan& plan) {
    const auto* filter = std::get_if<FilterStep>(&plan.step);
    if (filter == nullptr || !IsAnyOf<WindowStep>(*plan.inputs.front())) return;
    const Plan& ranked = *plan.inputs.front();
    if (std::optional<Leaders> leaders = LeadersWanted(filter->predicate, ranked)) {
      KeepLeaders(*ranked.inputs.front(), *std::move(leaders), inputs, context);
    }
  });
}

}  // namespace colonnade
