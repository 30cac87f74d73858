#include "sql/plan/explain.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <variant>

#include "types/calendar.h"

namespace colonnade {
namespace {

class Explainer {
 public:
  std::vector<std::string> Run(const Query& query) {
    // A subquery and the query around it use each other's columns, so all are named first.
    NameColumns(*query.root);
    for (const PlanPtr& subquery : query.subqueries) NameColumns(*subquery);
    Write(*query.root, 0);
    for (size_t i = 0; i < query.subqueries.size(); ++i) {
      lines_.push_back(fmt::format("Subquery {}", i + 1));
      Write(*query.subqueries[i], 1);
    }
    return std::move(lines_);
  }

 private:
  // A column without a name of its own is known by its expression.
  void NameColumns(const Plan& plan) {
    for (const PlanPtr& input : plan.inputs) NameColumns(*input);
    std::vector<std::string> meanings;
    if (const auto* project = std::get_if<ProjectStep>(&plan.step))
      meanings = Texts(project->exprs);
    if (const auto* step = std::get_if<AggregateStep>(&plan.step)) {
      meanings = Texts(step->keys);
      for (const Aggregate& aggregate : step->aggregates) meanings.push_back(Text(aggregate));
    }
    for (size_t i = 0; i < plan.columns.size(); ++i) {
      const PlanColumn& column = plan.columns[i];
      const bool unnamed = column.name.empty() && i < meanings.size();
      names_.try_emplace(column.id, unnamed ? meanings[i].substr(0, kMaxNameBytes) : column.name);
    }
  }

  void Write(const Plan& plan, size_t depth) {
    lines_.push_back(std::string(2 * depth, ' ') +
                     std::visit([&](const auto& step) { return Text(step, plan); }, plan.step));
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
    if (aggregate.args.empty()) return aggregate.name + "(*)";
    return fmt::format("{}({}{})", aggregate.name, aggregate.distinct ? "DISTINCT " : "",
                       fmt::join(Texts(aggregate.args), ", "));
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

  std::string Text(const JoinStep& join, const Plan&) const {
    static constexpr std::array kKinds = {"Inner", "Left", "Right", "Full", "Semi", "Anti"};
    if (!join.condition) return "Cross join";
    return fmt::format("{} join on {}", kKinds[static_cast<size_t>(join.kind)],
                       Text(join.condition));
  }

  std::string Text(const SortStep& sort, const Plan&) const {
    std::vector<std::string> texts;
    for (const SortStep::Key& key : sort.keys) {
      texts.push_back(Name(key.column) + (key.descending ? " DESC" : ""));
      if (key.nulls_first != key.descending) {
        texts.back() += key.nulls_first ? " NULLS FIRST" : " NULLS LAST";
      }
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

  std::unordered_map<ColumnId, std::string> names_;
  std::vector<std::string> lines_;
};

}  // namespace

std::vector<std::string> ExplainQuery(const Query& query) { return Explainer().Run(query); }

}  // namespace colonnade
