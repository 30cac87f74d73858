#include <algorithm>
#include <iterator>
#include <utility>

#include "expr/functions.h"
#include "sql/analyse/binder.h"
#include "sql/parse/names.h"
#include "sql/parse/statement_error.h"

namespace colonnade::analysis {
namespace {

using JoinKind = JoinStep::Kind;

JoinKind KindOf(const ast::Join& join) {
  switch (join.kind) {
    case ast::Join::Kind::kLeft:
      return JoinKind::kLeft;
    case ast::Join::Kind::kRight:
      return JoinKind::kRight;
    case ast::Join::Kind::kFull:
      return JoinKind::kFull;
    case ast::Join::Kind::kSemi:
      return JoinKind::kSemi;
    case ast::Join::Kind::kAnti:
      return JoinKind::kAnti;
    case ast::Join::Kind::kInner:
      break;
  }
  return JoinKind::kInner;
}

// The list may be shorter than the columns.
void Rename(Scope& scope, const std::vector<ast::Name>& aliases) {
  if (aliases.size() > scope.columns.size()) {
    FailAt(aliases[scope.columns.size()].offset, ErrorCode::kInvalid,
           "There are {} names for {} columns", aliases.size(), scope.columns.size());
  }
  for (size_t i = 0; i < aliases.size(); ++i) scope.columns[i].name = aliases[i].text;
}

std::optional<Input> AnalyseNamedQuery(const std::string& name, std::string_view alias,
                                       const Surroundings& around) {
  for (const Surroundings* level = &around; level != nullptr; level = level->around_with) {
    for (const ast::NamedQuery& named : level->with) {
      if (named.name.text != name || std::ranges::count(level->open, &named) > 0) continue;
      // It sees what its WITH clause sees and, as in Hive, all the clause's other queries.
      Surroundings inside = *level;
      inside.outer = level->around_with->outer;
      inside.open.push_back(&named);
      Input input = AsInput(AnalyseRelation(*named.query, inside), alias);
      Rename(input.scope, named.column_aliases);
      return input;
    }
  }
  return std::nullopt;
}

Input ScanInput(const ScanStep& scan, std::string_view shown, const Surroundings& around) {
  Input input{around.state.builder.Scan(scan)};
  input.scope.columns.reserve(scan.table->columns.size());
  for (const PlanColumn& column : input.plan->columns) {
    input.scope.columns.push_back(
        {scan.table->name.database, std::string(shown), column.name, Reference(column)});
  }
  return input;
}

[[noreturn]] void FailWithoutHistory(const ast::Expr& as_of) {
  FailAt(as_of.offset, ErrorCode::kInvalid,
         "FOR SYSTEM_TIME needs a table that maps a wide table, since no other keeps history");
}

Input AnalyseTable(const ast::TableName& name, const ast::Source& source,
                   const Surroundings& around) {
  const std::string_view shown = source.alias.text.empty() ? name.table.text : source.alias.text;
  if (name.database.text.empty()) {
    if (auto input = AnalyseNamedQuery(name.table.text, shown, around)) {
      if (source.as_of) FailWithoutHistory(*source.as_of);
      return *std::move(input);
    }
  }
  ScanStep scan{around.state.names().RequireTable(name)};
  if (source.as_of) {
    if (!scan.table->mapping) FailWithoutHistory(*source.as_of);
    scan.as_of = AnalyseAsOf(*source.as_of, *scan.table, around);
  }
  if (!scan.table->view) return ScanInput(scan, shown, around);
  Input input = AsInput(AnalyseView(*scan.table, name.table.offset, around.state), shown);
  for (Scope::Column& column : input.scope.columns) column.database = scan.table->name.database;
  return input;
}

Input AnalyseFunctionSource(const ast::TableFunction& call, const ast::Name& alias,
                            const Surroundings& around) {
  const std::string& shown = alias.text.empty() ? call.name.text : alias.text;
  if (call.name.text == "cells") return ScanInput(AnalyseCells(call, around), shown, around);
  if (call.name.text == "splits") return ScanInput(AnalyseSplits(call, around), shown, around);
  Input input{around.state.builder.Values({.rows = 1})};
  ApplyLateralView({.call = call, .alias = {shown}}, input, around);
  return input;
}

Input AnalyseSource(const ast::Source& source, const Surroundings& around) {
  Input input;
  if (const auto* table = std::get_if<ast::TableName>(&source.what)) {
    input = AnalyseTable(*table, source, around);
  } else if (source.as_of) {
    FailWithoutHistory(*source.as_of);
  } else if (const auto* call = std::get_if<ast::TableFunction>(&source.what)) {
    input = AnalyseFunctionSource(*call, source.alias, around);
  } else if (const auto* query = std::get_if<std::unique_ptr<ast::Query>>(&source.what)) {
    input = AsInput(AnalyseRelation(**query, around), source.alias.text);
  } else {
    const Descent descent(around.state, source.offset, 4);
    input = AnalyseFrom(*std::get<std::unique_ptr<ast::From>>(source.what), around);
  }
  Rename(input.scope, source.column_aliases);
  if (source.sample_rows) {
    input.plan = around.state.builder.Limit(std::move(input.plan), {.count = *source.sample_rows});
  }
  for (const ast::LateralView& view : source.lateral_views) ApplyLateralView(view, input, around);
  return input;
}

void RefuseRepeatedAlias(const Scope& left, const Scope& right, size_t offset) {
  const Scope::Column& added = right.columns.back();
  const auto same = [&](const Scope::Column& column) {
    return column.table == added.table && column.database == added.database;
  };
  if (!added.table.empty() && std::ranges::any_of(left.columns, same)) {
    FailAt(offset, ErrorCode::kInvalid,
           "'{}' appears twice in FROM. Give one of them another alias", added.table);
  }
}

// Merges the columns of that name on one side, and returns the first.
ExprPtr TakeUsingColumn(Scope& scope, const ast::Name& name, std::string_view side) {
  ExprPtr first;
  for (Scope::Column& column : scope.columns) {
    if (!SameName(column.name, name.text)) continue;
    if (!first) first = column.value;
    column.merged = true;
    column.in_star = false;
  }
  if (!first) {
    FailAt(name.offset, ErrorCode::kNotFound, "The {} side of the join has no column '{}'", side,
           name.text);
  }
  return first;
}

// Returns the condition, and puts the merged columns at the front of `left`.
ExprPtr ApplyUsing(const ast::Join& join, Scope& left, Scope& right) {
  std::vector<ExprPtr> terms;
  std::vector<Scope::Column> merged;
  // In Hive, `*` shows only the last USING's columns as merged.
  for (Scope::Column& column : left.columns) column.in_star = !column.from_using;
  for (const ast::Name& name : join.using_columns) {
    const ExprPtr ours = TakeUsingColumn(left, name, "left");
    const ExprPtr theirs = TakeUsingColumn(right, name, "right");
    At(name.offset, [&] {
      terms.push_back(MakeCall("=", {ours, theirs}));
      ExprPtr value = join.kind == ast::Join::Kind::kRight ? theirs : ours;
      if (join.kind == ast::Join::Kind::kFull) value = MakeCall("coalesce", {ours, theirs});
      merged.push_back({.name = name.text, .value = std::move(value), .from_using = true});
    });
  }
  left.columns.insert(left.columns.begin(), merged.begin(), merged.end());
  return MakeConjunction(std::move(terms));
}

void ApplyJoin(Input& left, const ast::Join& join, const Surroundings& around) {
  Input right = AnalyseSource(join.right, around);
  RefuseRepeatedAlias(left.scope, right.scope, join.right.offset);
  JoinStep step{.kind = KindOf(join)};
  if (!join.using_columns.empty()) step.condition = ApplyUsing(join, left.scope, right.scope);

  const size_t left_columns = left.scope.columns.size();
  std::ranges::move(right.scope.columns, std::back_inserter(left.scope.columns));
  if (join.on) step.condition = Binder(left.scope, around, {.name = "ON"}).BindCondition(*join.on);
  if (!step.condition && step.kind != JoinKind::kInner) {
    step.condition = MakeConstant(int64_t{1}, TypeId::kBoolean);
  }
  if (step.kind == JoinKind::kSemi || step.kind == JoinKind::kAnti) {
    left.scope.columns.resize(left_columns);
  }
  left.plan = around.state.builder.Join(left.plan, std::move(right.plan), std::move(step));
}

}  // namespace

Input AsInput(Relation relation, std::string_view alias) {
  Input input{std::move(relation.plan)};
  input.scope.columns.reserve(relation.names.size());
  for (size_t i = 0; i < relation.names.size(); ++i) {
    input.scope.columns.push_back({.table = std::string(alias),
                                   .name = std::move(relation.names[i]),
                                   .value = Reference(input.plan->columns[i])});
  }
  return input;
}

Input AnalyseFrom(const ast::From& from, const Surroundings& around) {
  Input input = AnalyseSource(from.first, around);
  for (const ast::Join& join : from.joins) ApplyJoin(input, join, around);
  for (const ast::LateralView& view : from.lateral_views) ApplyLateralView(view, input, around);
  return input;
}

}  // namespace colonnade::analysis
