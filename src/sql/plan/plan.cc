#include "sql/plan/plan.h"

#include <fmt/format.h>

#include <algorithm>

namespace colonnade {

bool SameOrder(const Window& a, const Window& b) {
  const auto same_values = [](const ExprPtr& x, const ExprPtr& y) { return SameExpr(*x, *y); };
  const auto same_key = [](const Window::Key& x, const Window::Key& y) {
    return SameExpr(*x.value, *y.value) && x.descending == y.descending &&
           x.nulls_first == y.nulls_first;
  };
  return std::ranges::equal(a.partition, b.partition, same_values) &&
         std::ranges::equal(a.order, b.order, same_key);
}

std::string FrameText(const Window& window, std::string_view suffix) {
  const auto bound = [&](const std::optional<Int128>& distance, std::string_view unbounded) {
    if (!distance) return fmt::format("UNBOUNDED {}", unbounded);
    if (*distance == 0) return std::string("CURRENT ROW");
    return *distance < 0 ? fmt::format("{}{} PRECEDING", -*distance, suffix)
                         : fmt::format("{}{} FOLLOWING", *distance, suffix);
  };
  return fmt::format("{} BETWEEN {} AND {}", window.range ? "RANGE" : "ROWS",
                     bound(window.start, "PRECEDING"), bound(window.end, "FOLLOWING"));
}

void ForEachExpr(PlanStep& step, const std::function<void(ExprPtr&)>& visit) {
  const auto each = [&](std::vector<ExprPtr>& exprs) { std::ranges::for_each(exprs, visit); };
  const auto each_of_grouping = [&](AggregateStep& grouping) {
    each(grouping.keys);
    for (Aggregate& aggregate : grouping.aggregates) each(aggregate.args);
  };
  if (auto* scan = std::get_if<ScanStep>(&step)) {
    if (scan->filter) visit(scan->filter);
  } else if (auto* filter = std::get_if<FilterStep>(&step)) {
    visit(filter->predicate);
  } else if (auto* project = std::get_if<ProjectStep>(&step)) {
    each(project->exprs);
  } else if (auto* grouping = std::get_if<AggregateStep>(&step)) {
    each_of_grouping(*grouping);
  } else if (auto* sets = std::get_if<GroupingSetsStep>(&step)) {
    each_of_grouping(sets->grouping);
  } else if (auto* join = std::get_if<JoinStep>(&step)) {
    if (join->condition) visit(join->condition);
  } else if (auto* unnest = std::get_if<UnnestStep>(&step)) {
    each(unnest->arrays);
  } else if (auto* windows = std::get_if<WindowStep>(&step)) {
    for (WindowStep::Call& call : windows->calls) {
      each(call.function.args);
      each(call.window.partition);
      for (Window::Key& key : call.window.order) visit(key.value);
    }
  }
}

}  // namespace colonnade
