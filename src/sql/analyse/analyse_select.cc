// One SELECT becomes Project(Sort(Project(Distinct(Filter(Aggregate(Filter(input))))))), less the
// steps that it does not need.

#include <algorithm>
#include <optional>
#include <utility>

#include "sql/analyse/binder.h"
#include "sql/parse/names.h"
#include "sql/parse/statement_error.h"

namespace colonnade::analysis {
namespace {

using Kind = ast::Expr::Kind;

bool IsWrittenInteger(const ast::Expr& expr) {
  return expr.kind == Kind::kLiteral && expr.type.id == TypeId::kInt && !expr.is_parameter;
}

// The index that `expr` stands for, if it is an integer.
std::optional<size_t> AsPosition(const ast::Expr& expr, size_t columns) {
  if (!IsWrittenInteger(expr)) return std::nullopt;
  const auto position = static_cast<size_t>(std::get<int64_t>(expr.value));
  if (position < 1 || position > columns) {
    FailAt(expr.offset, ErrorCode::kInvalid, "There is no column {}. Positions run from 1 to {}",
           position, columns);
  }
  return position - 1;
}

class SelectAnalyser {
 public:
  SelectAnalyser(const ast::Select& select, const ast::Query& query, Input input,
                 const Surroundings& around)
      : select_(select),
        query_(query),
        around_(around),
        builder_(around.state.builder),
        scope_(std::move(input.scope)),
        plan_(std::move(input.plan)) {}

  Relation Run() {
    if (select_.where) {
      plan_ = builder_.Filter(plan_, MakeBinder({.name = "WHERE"}).BindCondition(*select_.where));
    }
    ListSelected();
    if (IsGrouped()) grouping_.emplace(builder_, plan_, BindGroupKeys());
    BindSelected();
    const ExprPtr having = select_.having ? BindHaving(*select_.having) : nullptr;
    // All rows reach one consumer, so the keys are only checked.
    for (const ast::Expr& key : query_.distribute_by) BindOrderKey(key);
    std::vector<ExprPtr> order;
    order.reserve(query_.order_by.size());
    for (const ast::OrderKey& key : query_.order_by) order.push_back(BindOrderKey(key.expr));

    if (grouping_) plan_ = grouping_->Finish();
    if (having) plan_ = builder_.Filter(plan_, having);
    if (select_.distinct) ApplyDistinct(order);
    return ProjectAndSort(order);
  }

 private:
  Binder MakeBinder(Binder::Clause clause) const { return {scope_, around_, clause}; }
  Grouping* grouping() { return grouping_ ? &*grouping_ : nullptr; }

  // Expands `*` and names the columns. Only those of a `*` have values as yet.
  void ListSelected() {
    for (const ast::Select::Item& item : select_.items) {
      if (item.expr.kind != Kind::kStar) {
        selected_.push_back({NameOf(item), &item.expr});
        continue;
      }
      for (const Scope::Column* column : scope_.Expand(item.expr)) {
        selected_.push_back({column->name, &item.expr, column->value});
      }
    }
  }

  std::string NameOf(const ast::Select::Item& item) const {
    if (!item.alias.text.empty()) return item.alias.text;
    if (item.expr.kind == Kind::kColumn) return item.expr.name;
    // The cast of a column keeps its name, unless another column wants it.
    if (item.expr.kind == Kind::kCast && item.expr.args.front().kind == Kind::kColumn) {
      const std::string& name = item.expr.args.front().name;
      const auto wants = [&](const ast::Select::Item& other) {
        return other.expr.kind == Kind::kStar || other.alias.text == name ||
               (other.alias.text.empty() && other.expr.kind == Kind::kColumn &&
                other.expr.name == name);
      };
      if (std::ranges::none_of(select_.items, wants) &&
          std::ranges::find(selected_, name, &Selected::name) == selected_.end()) {
        return name;
      }
    }
    return fmt::format("_c{}", selected_.size());
  }

  bool IsGrouped() const {
    return !select_.group_by.empty() || select_.having ||
           std::ranges::any_of(select_.items, HasAggregate, &ast::Select::Item::expr) ||
           std::ranges::any_of(query_.order_by, HasAggregate, &ast::OrderKey::expr);
  }

  // The selected column that a GROUP BY key stands for, by its position or its alias.
  Selected* FindGroupedColumn(const ast::Expr& key) {
    if (around_.state.context.group_by_position) {
      if (const auto position = AsPosition(key, selected_.size())) return &selected_[*position];
    }
    const bool may_be_alias = key.kind == Kind::kColumn && key.qualifiers.empty() &&
                              scope_.Find({}, key.name, key.offset) == nullptr;
    const auto found = std::ranges::find_if(selected_, [&](const Selected& selected) {
      return may_be_alias ? selected.name == key.name : ast::SameSyntax(*selected.syntax, key);
    });
    return found == selected_.end() ? nullptr : &*found;
  }

  std::vector<ExprPtr> BindGroupKeys() {
    Binder binder = MakeBinder({.name = "GROUP BY"});
    std::vector<ExprPtr> keys;
    for (const ast::Expr& key : select_.group_by) {
      Selected* selected = FindGroupedColumn(key);
      if (selected != nullptr && !selected->value) selected->value = binder.Bind(*selected->syntax);
      keys.push_back(selected != nullptr ? selected->value : binder.Bind(key));
    }
    return keys;
  }

  void BindSelected() {
    Binder binder = MakeBinder({.name = "SELECT", .grouping = grouping()});
    for (Selected& selected : selected_) {
      if (!selected.value) selected.value = binder.Bind(*selected.syntax);
      ExplainGroupByInteger(selected.value);
      outputs_.push_back(binder.Regroup(selected.value, *selected.syntax));
    }
  }

  // Most SQL dialects read `GROUP BY 1` as a position, so the usual error would mislead.
  void ExplainGroupByInteger(const ExprPtr& value) const {
    if (around_.state.context.group_by_position) return;
    for (const ast::Expr& key : select_.group_by) {
      if (IsWrittenInteger(key) && grouping_->UngroupedColumn(*grouping_->Regroup(value))) {
        FailAt(key.offset, ErrorCode::kInvalid,
               "In HiveQL a number in GROUP BY is a constant, not a position. Name the column, or "
               "SET hive.groupby.position.alias=true");
      }
    }
  }

  // An alias hides a column of the input, unless GROUP BY uses that column.
  ExprPtr BindHaving(const ast::Expr& condition) {
    std::vector<Selected> aliases;
    for (const Selected& selected : selected_) {
      const auto is_grouped_by = [&](const ast::Expr& key) {
        return FindMention(key, selected.name) != nullptr;
      };
      const bool hidden = std::ranges::any_of(select_.group_by, is_grouped_by) &&
                          std::ranges::find(scope_.columns, selected.name, &Scope::Column::name) !=
                              scope_.columns.end();
      if (!hidden) aliases.push_back(selected);
    }
    Binder binder = MakeBinder(
        {.name = "HAVING", .grouping = grouping(), .aliases = aliases, .aliases_first = true});
    return binder.Regroup(binder.BindCondition(condition), condition);
  }

  ExprPtr BindOrderKey(const ast::Expr& key) {
    if (around_.state.context.order_by_position) {
      if (const auto position = AsPosition(key, outputs_.size())) return outputs_[*position];
    }
    // A repeated expression means the same column, even if an alias hides a name in it.
    if (key.kind != Kind::kColumn && key.kind != Kind::kStar && (grouping_ || select_.distinct)) {
      for (size_t i = 0; i < selected_.size(); ++i) {
        if (ast::SameSyntax(*selected_[i].syntax, key)) return outputs_[i];
      }
    }
    Binder binder = MakeBinder(
        {.name = "ORDER BY", .grouping = grouping(), .aliases = selected_, .aliases_first = true});
    const ExprPtr bound = binder.Bind(key);
    for (size_t i = 0; i < selected_.size(); ++i) {
      if (selected_[i].value == bound) return outputs_[i];
    }
    return binder.Regroup(bound, key);
  }

  void ApplyDistinct(std::vector<ExprPtr>& order) {
    Grouping distinct(builder_, plan_, outputs_);
    for (ExprPtr& output : outputs_) output = distinct.Regroup(output);
    for (size_t i = 0; i < order.size(); ++i) {
      order[i] = distinct.Regroup(order[i]);
      if (distinct.UngroupedColumn(*order[i])) {
        FailAt(query_.order_by[i].expr.offset, ErrorCode::kInvalid,
               "SELECT DISTINCT can only be ordered by what it selects");
      }
    }
    plan_ = distinct.Finish();
  }

  Relation ProjectAndSort(const std::vector<ExprPtr>& order) {
    std::vector<std::string> names;
    names.reserve(selected_.size());
    for (Selected& selected : selected_) names.push_back(std::move(selected.name));

    // Keys that are not selected are computed beside the outputs, and dropped after the sort.
    std::vector<SortStep::Key> keys;
    for (size_t i = 0; i < order.size(); ++i) {
      if (order[i]->kind == Expr::Kind::kConstant) continue;
      const auto found = std::ranges::find_if(
          outputs_, [&](const ExprPtr& output) { return SameExpr(*output, *order[i]); });
      const auto position = static_cast<ColumnId>(found - outputs_.begin());
      if (found == outputs_.end()) outputs_.push_back(order[i]);
      keys.push_back({position, query_.order_by[i].descending, query_.order_by[i].nulls_first});
    }
    plan_ = builder_.Project(plan_, std::move(outputs_), names);
    if (keys.empty()) return {plan_, std::move(names)};

    for (SortStep::Key& key : keys) key.column = plan_->columns[key.column].id;
    plan_ = builder_.Sort(plan_, std::move(keys));
    std::vector<ExprPtr> kept;
    kept.reserve(names.size());
    for (size_t i = 0; i < names.size(); ++i) kept.push_back(Reference(plan_->columns[i]));
    plan_ = builder_.Project(plan_, std::move(kept), names);
    return {plan_, std::move(names)};
  }

  const ast::Select& select_;
  const ast::Query& query_;
  const Surroundings& around_;
  PlanBuilder& builder_;
  const Scope scope_;
  PlanPtr plan_;
  std::optional<Grouping> grouping_;
  std::vector<Selected> selected_;
  std::vector<ExprPtr> outputs_;  // The selected values, over `plan_` once it is grouped.
};

}  // namespace

Relation AnalyseSelect(const ast::Select& select, const ast::Query& query, Input input,
                       const Surroundings& around) {
  return SelectAnalyser(select, query, std::move(input), around).Run();
}

}  // namespace colonnade::analysis
