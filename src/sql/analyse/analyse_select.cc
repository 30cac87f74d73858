// One SELECT becomes these steps, less those that it does not need: Filter, Aggregate, Filter,
// Window, Filter, Distinct, Project, Sort and Project.

#include <algorithm>
#include <optional>
#include <utility>

#include "expr/table_functions.h"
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
        plan_(std::move(input.plan)),
        windowing_(builder_, select.windows) {}

  Relation Run() {
    if (select_.where) {
      plan_ = builder_.Filter(plan_, MakeBinder({.name = "WHERE"}).BindCondition(*select_.where));
    }
    const bool makes_rows = SelectsTableFunction();
    if (!makes_rows) ListSelected();
    if (IsGrouped()) {
      const std::vector<ExprPtr> keys = BindGroupKeys();
      At(query_.offset, [&] { grouping_.emplace(builder_, plan_, keys, select_.grouping_sets); });
    }
    if (makes_rows) return RunTableFunction(select_.items.front());
    BindSelected();
    BindLateConditions();
    // All rows reach one consumer, so the keys are only checked.
    for (const ast::Expr& key : query_.distribute_by) BindOrderKey(key);
    std::vector<ExprPtr> order;
    order.reserve(query_.order_by.size());
    for (const ast::OrderKey& key : query_.order_by) order.push_back(BindOrderKey(key.expr));

    FinishGroupsAndWindows();
    if (select_.distinct) ApplyDistinct(order);
    return ProjectAndSort(order);
  }

 private:
  Binder MakeBinder(Binder::Clause clause) const { return {scope_, around_, clause}; }
  Grouping* grouping() { return grouping_ ? &*grouping_ : nullptr; }

  // For a clause that may have window functions.
  Binder WindowBinder(std::string_view name, std::span<const Selected> aliases = {},
                      bool aliases_first = false) {
    return MakeBinder({.name = name,
                       .grouping = grouping(),
                       .windowing = &windowing_,
                       .aliases = aliases,
                       .aliases_first = aliases_first,
                       .window_aliases = group_aliases_});
  }

  bool SelectsTableFunction() const {
    const ast::Expr& first = select_.items.front().expr;
    return select_.items.size() == 1 && first.kind == Kind::kCall && !first.over &&
           !first.distinct && IsTableFunction(first.name);
  }

  // The function is applied last, and DISTINCT and ORDER BY see only its columns.
  Relation RunTableFunction(const ast::Select::Item& item) {
    Binder binder = WindowBinder("a table function");
    std::vector<ExprPtr> args = binder.BindArguments(item.expr.args);
    for (ExprPtr& arg : args) arg = binder.Regroup(arg, item.expr);
    BindLateConditions();
    FinishGroupsAndWindows();

    ast::LateralView view{.call = {{item.expr.name, item.expr.offset}},
                          .column_aliases = item.column_aliases};
    if (!item.alias.text.empty()) view.column_aliases = {item.alias};
    Input rows{plan_};
    ApplyTableFunction(view, std::move(args), rows, builder_);
    return SelectAll(std::move(rows), select_.distinct, query_, around_);
  }

  // Expands `*` and names the columns. Only those of a `*` have values as yet.
  void ListSelected() {
    for (const ast::Select::Item& item : select_.items) {
      if (!item.column_aliases.empty() && !IsTableFunction(item.expr.name)) {
        FailAt(item.column_aliases.front().offset, ErrorCode::kInvalid,
               "Only a table function takes a list of aliases");
      }
      if (item.expr.kind != Kind::kStar) {
        selected_.push_back({NameOf(item), &item.expr, nullptr, QualifierOf(item)});
        continue;
      }
      for (const Scope::Column* column : scope_.Expand(item.expr)) {
        selected_.push_back({column->name, &item.expr, column->value, column->table});
      }
    }
  }

  std::string QualifierOf(const ast::Select::Item& item) const {
    const ast::Expr& column = item.expr;
    const bool qualified = item.alias.text.empty() && column.kind == Kind::kColumn &&
                           !column.qualifiers.empty() &&
                           scope_.Find(column.qualifiers, column.name, column.offset) != nullptr;
    return qualified ? column.qualifiers.back() : "";
  }

  std::string NameOf(const ast::Select::Item& item) const {
    if (!item.alias.text.empty()) return item.alias.text;
    if (item.expr.kind == Kind::kColumn) return item.expr.name;
    if (item.expr.kind == Kind::kCall && item.expr.name == "field_of" && !item.expr.args.empty()) {
      if (const auto* field = std::get_if<std::string>(&item.expr.args.back().value)) return *field;
    }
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
    return !select_.group_by.empty() || !select_.grouping_sets.empty() || select_.having ||
           (select_.qualify && HasAggregate(*select_.qualify)) ||
           std::ranges::any_of(select_.windows, WindowHasAggregate, &ast::NamedWindow::window) ||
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
    for (Selected& selected : selected_) {
      Binder binder = WindowBinder("SELECT");
      if (!selected.value) selected.value = binder.Bind(*selected.syntax);
      ExplainGroupByInteger(selected.value);
      outputs_.push_back(binder.Regroup(selected.value, *selected.syntax));
      if (NamesGroupValue(selected)) group_aliases_.push_back(selected);
    }
  }

  // After GROUP BY an alias hides a column of the input, unless that column is in a key.
  bool NamesGroupValue(const Selected& selected) const {
    if (!grouping_ || windowing_.IsUsedBy(*selected.value)) return false;
    const auto is_grouped_by = [&](const ast::Expr& key) {
      return FindMention(key, selected.name) != nullptr;
    };
    return std::ranges::none_of(select_.group_by, is_grouped_by) ||
           std::ranges::find(scope_.columns, selected.name, &Scope::Column::name) ==
               scope_.columns.end();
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

  void BindLateConditions() {
    if (select_.having) {
      Binder binder = MakeBinder({.name = "HAVING",
                                  .grouping = grouping(),
                                  .aliases = group_aliases_,
                                  .aliases_first = true});
      having_ = binder.Regroup(binder.BindCondition(*select_.having), *select_.having);
    }
    if (select_.qualify) {
      Binder binder = WindowBinder("QUALIFY", selected_);
      qualify_ = binder.Regroup(binder.BindCondition(*select_.qualify), *select_.qualify);
    }
  }

  void FinishGroupsAndWindows() {
    if (grouping_) plan_ = grouping_->Finish();
    if (having_) plan_ = builder_.Filter(plan_, having_);
    plan_ = windowing_.Finish(plan_);
    if (qualify_) plan_ = builder_.Filter(plan_, qualify_);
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
    Binder binder = WindowBinder("ORDER BY", selected_, /*aliases_first=*/true);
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
    std::vector<std::string> qualifiers;
    for (Selected& selected : selected_) {
      names.push_back(std::move(selected.name));
      qualifiers.push_back(std::move(selected.qualifier));
    }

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
    if (keys.empty()) return {plan_, std::move(names), std::move(qualifiers)};

    for (SortStep::Key& key : keys) key.column = plan_->columns[key.column].id;
    plan_ = builder_.Sort(plan_, std::move(keys));
    std::vector<ExprPtr> kept;
    kept.reserve(names.size());
    for (size_t i = 0; i < names.size(); ++i) kept.push_back(Reference(plan_->columns[i]));
    plan_ = builder_.Project(plan_, std::move(kept), names);
    return {plan_, std::move(names), std::move(qualifiers)};
  }

  const ast::Select& select_;
  const ast::Query& query_;
  const Surroundings& around_;
  PlanBuilder& builder_;
  const Scope scope_;
  PlanPtr plan_;
  std::optional<Grouping> grouping_;
  Windowing windowing_;
  ExprPtr having_;
  ExprPtr qualify_;
  std::vector<Selected> selected_;
  std::vector<Selected> group_aliases_;  // Those that HAVING and windows may name.
  std::vector<ExprPtr> outputs_;         // The selected values, over `plan_` once it is grouped.
};

}  // namespace

Relation AnalyseSelect(const ast::Select& select, const ast::Query& query, Input input,
                       const Surroundings& around) {
  return SelectAnalyser(select, query, std::move(input), around).Run();
}

Relation SelectAll(Input input, bool distinct, const ast::Query& query,
                   const Surroundings& around) {
  ast::Select everything{.distinct = distinct};
  everything.items.push_back({.expr = {.kind = Kind::kStar, .offset = query.offset}});
  return AnalyseSelect(everything, query, std::move(input), around);
}

}  // namespace colonnade::analysis
