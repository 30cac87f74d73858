#include "sql/plan/explain.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <variant>

#include "sql/plan/plan_walk.h"
#include "types/calendar.h"

namespace colonnade {
namespace {

std::string DirectionText(bool descending, bool nulls_first) {
  std::string text = descending ? " DESC" : "";
  if (nulls_first != descending) text += nulls_first ? " NULLS FIRST" : " NULLS LAST";
  return text;
}

class Explainer {
 public:
  explicit Explainer(const std::map<const Plan*, std::string>& notes) : notes_(notes) {}

  std::vector<std::string> Run(const Query& query) {
    // A subquery and the query around it use each other's columns, so all are named first.
    NameColumns(*query.root);
    for (const PlanPtr& subquery : query.subqueries) NameColumns(*subquery);
    Write(*query.root, 0);
    for (const auto& [i, uses] : SubqueryUses(query)) {
      lines_.push_back(fmt::format("Subquery {}", i + 1));
      Write(*query.subqueries[i], 1);
    }
    return std::move(lines_);
  }

 private:
  // A column without a name of its own is known by its expression.
  void NameColumns(const Plan& plan) {
    for (const PlanPtr& input : plan.inputs) NameColumns(*input);
    const std::vector<std::string> meanings = Meanings(plan);
    const size_t first = plan.columns.size() - meanings.size();
    for (size_t i = 0; i < plan.columns.size(); ++i) {
      const PlanColumn& column = plan.columns[i];
      const bool unnamed = column.name.empty() && i >= first;
      names_.try_emplace(column.id,
                         unnamed ? meanings[i - first].substr(0, kMaxNameBytes) : column.name);
    }
  }

  // Of the step's new columns, which are its last.
  std::vector<std::string> Meanings(const Plan& plan) const {
    if (const auto* project = std::get_if<ProjectStep>(&plan.step)) return Texts(project->exprs);
    std::vector<std::string> meanings;
    const auto* sets = std::get_if<GroupingSetsStep>(&plan.step);
    if (const auto* step =
            sets != nullptr ? &sets->grouping : std::get_if<AggregateStep>(&plan.step)) {
      meanings = Texts(step->keys);
      for (const Aggregate& aggregate : step->aggregates) meanings.push_back(Text(aggregate));
      if (sets != nullptr) meanings.emplace_back("grouping__id");
    } else if (const auto* windows = std::get_if<WindowStep>(&plan.step)) {
      for (const WindowStep::Call& call : windows->calls) meanings.push_back(Text(call.function));
    } else if (const auto* unnest = std::get_if<UnnestStep>(&plan.step)) {
      for (const ExprPtr& array : unnest->arrays) meanings.push_back("element of " + Text(array));
    }
    return meanings;
  }

  void Write(const Plan& plan, size_t depth) {
    lines_.push_back(std::string(2 * depth, ' ') +
                     std::visit([&](const auto& step) { return Text(step, plan); }, plan.step));
    if (const auto note = notes_.find(&plan); note != notes_.end())
      lines_.back() += " [" + note->second + "]";
    for (const PlanPtr& input : plan.inputs) Write(*input, depth + 1);
  }

  std::string Name(ColumnId id) const {
    const auto found = names_.find(id);
    return found == names_.end() ? fmt::format("#{}", id) : found->second;
  }

  std::string Text(const ExprPtr& expr) const {
    return ToString(*expr, [this](ColumnId id) { return Name(id); });
  }

  std::vector<std::string> Texts(const std::vector<ExprPtr>& exprs) const {
    std::vector<std::string> texts;
    texts.reserve(exprs.size());
    for (const ExprPtr& expr : exprs) texts.push_back(Text(expr));
    return texts;
  }

  std::string Text(const Aggregate& aggregate) const {
    if (aggregate.args.empty() && aggregate.name == "count") return "count(*)";
    return fmt::format("{}({}{}{})", aggregate.name, aggregate.distinct ? "DISTINCT " : "",
                       fmt::join(Texts(aggregate.args), ", "),
                       aggregate.ignore_nulls ? " IGNORE NULLS" : "");
  }

  std::string Text(const ScanStep& scan, const Plan&) const {
    std::string text = fmt::format("Scan {}{}.{}", scan.cell_versions ? "cells of " : "",
                                   scan.table->name.database, scan.table->name.name);
    if (scan.as_of) AppendTimestamp(text.append(" as of "), *scan.as_of);
    return scan.filter ? text + " where " + Text(scan.filter) : text;
  }

  static std::string Text(const ValuesStep& values, const Plan&) {
    return fmt::format("Values: {} row{}", values.rows.rows, values.rows.rows == 1 ? "" : "s");
  }

  std::string Text(const FilterStep& filter, const Plan&) const {
    return "Filter " + Text(filter.predicate);
  }

  std::string Text(const ProjectStep& project, const Plan& plan) const {
    std::vector<std::string> texts = Texts(project.exprs);
    for (size_t i = 0; i < texts.size(); ++i) {
      const std::string& name = plan.columns[i].name;
      if (!name.empty() && name != texts[i]) texts[i] += " AS " + name;
    }
    return fmt::format("Project {}", fmt::join(texts, ", "));
  }

  std::string Text(const AggregateStep& step, const Plan&) const {
    const std::string keys = fmt::to_string(fmt::join(Texts(step.keys), ", "));
    if (step.aggregates.empty()) return "Distinct " + keys;
    std::vector<std::string> texts;
    texts.reserve(step.aggregates.size());
    for (const Aggregate& aggregate : step.aggregates) texts.push_back(Text(aggregate));
    return fmt::format("Aggregate {}{}{}", fmt::join(texts, ", "), keys.empty() ? "" : " by ",
                       keys);
  }

  std::string Text(const GroupingSetsStep& step, const Plan& plan) const {
    return fmt::format("{}, in the grouping sets {}", Text(step.grouping, plan),
                       fmt::join(step.sets, ", "));
  }

  std::string Text(const Window& window) const {
    std::vector<std::string> keys;
    for (const Window::Key& key : window.order) {
      keys.push_back(Text(key.value) + DirectionText(key.descending, key.nulls_first));
    }
    std::string text;
    if (!window.partition.empty()) {
      text += fmt::format("PARTITION BY {} ", fmt::join(Texts(window.partition), ", "));
    }
    if (!keys.empty()) text += fmt::format("ORDER BY {} ", fmt::join(keys, ", "));
    return text + FrameText(window, "");
  }

  std::string Text(const WindowStep& step, const Plan&) const {
    std::vector<std::string> texts;
    for (const WindowStep::Call& call : step.calls) {
      texts.push_back(fmt::format("{} OVER ({})", Text(call.function), Text(call.window)));
    }
    return fmt::format("Window {}", fmt::join(texts, ", "));
  }

  std::string Text(const UnnestStep& step, const Plan&) const {
    return fmt::format("Unnest {}{}", step.outer ? "outer " : "",
                       fmt::join(Texts(step.arrays), ", "));
  }

  std::string Text(const JoinStep& join, const Plan&) const {
    static constexpr std::array kKinds = {"Inner", "Left", "Right", "Full", "Semi", "Anti"};
    if (!join.condition) return "Cross join";
    return fmt::format("{} join on {}", kKinds[static_cast<size_t>(join.kind)],
                       Text(join.condition));
  }

  std::string Text(const SortStep& sort, const Plan&) const {
    std::vector<std::string> texts;
    for (const SortStep::Key& key : sort.keys) {
      texts.push_back(Name(key.column) + DirectionText(key.descending, key.nulls_first));
    }
    return fmt::format("Sort by {}", fmt::join(texts, ", "));
  }

  static std::string Text(const LimitStep& limit, const Plan&) {
    return fmt::format("Limit {}{}", limit.count,
                       limit.offset == 0 ? "" : fmt::format(" offset {}", limit.offset));
  }

  static std::string Text(const SetStep& set, const Plan&) {
    static constexpr std::array kKinds = {"Union", "Intersect", "Except"};
    return fmt::format("{}{}", kKinds[static_cast<size_t>(set.kind)], set.all ? " all" : "");
  }

  static constexpr size_t kMaxNameBytes = 1000;

  const std::map<const Plan*, std::string>& notes_;
  std::unordered_map<ColumnId, std::string> names_;
  std::vector<std::string> lines_;
};

}  // namespace

std::vector<std::string> ExplainQuery(const Query& query,
                                      const std::map<const Plan*, std::string>& notes) {
  return Explainer(notes).Run(query);
}

}  // namespace colonnade
