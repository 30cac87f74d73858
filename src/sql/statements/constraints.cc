#include "sql/statements/constraints.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "expr/functions.h"
#include "sql/parse/lexer.h"
#include "sql/parse/literals.h"
#include "sql/parse/parser.h"
#include "sql/parse/statement_error.h"
#include "sql/statements/write/insertion.h"
#include "types/text.h"

namespace colonnade {
namespace {

using ConstraintKind = Constraint::Kind;

struct KindWords {
  std::string_view sql;
  std::string_view short_form;
};

KindWords WordsOf(const Constraint& constraint) {
  constexpr std::array<KindWords, 6> kWords = {{{"NOT NULL", "nn"},
                                                {"DEFAULT", "dc"},
                                                {"CHECK", "ch"},
                                                {"PRIMARY KEY", "pk"},
                                                {"UNIQUE", "uc"},
                                                {"FOREIGN KEY", "fk"}}};
  return kWords.at(static_cast<size_t>(constraint.kind));
}

std::string QuotedList(const std::vector<std::string>& names) {
  std::vector<std::string> quoted;
  for (const std::string& name : names) quoted.push_back(QuoteName(name));
  return fmt::format("({})", fmt::join(quoted, ", "));
}

// The value of a DEFAULT, or whether a row breaks a NOT NULL or a CHECK.
ExprPtr BindConstraint(const Constraint& constraint, const SqlTable& table,
                       const SessionState& session) try {
  // Every session must read it alike, so it sees no macro.
  const SessionObjects none;
  const AnalysisContext context{
      NameLookup(session.warehouse, session.current_database, session.access, none)};
  if (constraint.kind == ConstraintKind::kCheck) {
    const ExprPtr test = AnalyseExpression(ParseExpression(constraint.expression),
                                           FieldsOf(table.columns), "CHECK", context);
    if (test->type.id != TypeId::kBoolean) {
      Fail(ErrorCode::kInvalid, "It must be a condition, not of type {}", test->type.ToString());
    }
    return MakeCall("not", {test});
  }
  const auto column = static_cast<ColumnId>(RequireColumn(table, {constraint.columns.front()}));
  if (constraint.kind == ConstraintKind::kNotNull) {
    return MakeCall("isnull", {MakeColumn(column, table.columns[column].type)});
  }
  const ExprPtr written =
      AnalyseExpression(ParseExpression(constraint.expression), {}, "DEFAULT", context);
  ExprPtr stored = StoredValue(written, table, column);
  const Batch one_row{.rows = 1};
  if (Evaluate(*stored, one_row).IsNull(0) && !Evaluate(*written, one_row).IsNull(0)) {
    Fail(ErrorCode::kInvalid, "Column '{}' is {}, which this value is not",
         table.columns[column].name, stored->type.ToString());
  }
  return stored;
} catch (const Error& error) {
  // Its place is in the constraint's text, not the statement's.
  Fail(error.code(), "In {} {:.200}: {}", WordsOf(constraint).sql, constraint.expression,
       error.what());
}

void CheckParent(Constraint& key, const SqlTable& table, size_t offset,
                 const SessionState& session) {
  const ast::TableName written{{key.parent_database, offset}, {key.parent_table, offset}};
  key.parent_database = session.names().RequireDatabase(written.database);
  const bool is_own = TableName{key.parent_database, key.parent_table} == table.name;
  const auto other = is_own ? nullptr : session.names().RequireTable(written);
  for (const std::string& column : key.parent_columns) {
    RequireColumn(other ? *other : table, {column, offset});
  }
  if (key.parent_columns.size() != key.columns.size()) {
    Fail(ErrorCode::kInvalid, "The key has {} columns, but refers to {}", key.columns.size(),
         key.parent_columns.size());
  }
}

void NameConstraint(Constraint& constraint, const SqlTable& table) {
  const auto taken = [&] {
    return std::ranges::count(table.constraints, constraint.name, &Constraint::name) > 0;
  };
  if (taken()) {
    Fail(ErrorCode::kAlreadyExists, "The table already has a constraint '{}'", constraint.name);
  }
  for (size_t number = 1; constraint.name.empty() || taken(); ++number) {
    constraint.name = fmt::format("{}_{}", WordsOf(constraint).short_form, number);
  }
}

void AddConstraint(SqlTable& table, Constraint constraint, size_t offset,
                   const SessionState& session) {
  for (const std::string& column : constraint.columns) RequireColumn(table, {column, offset});
  if (constraint.kind == ConstraintKind::kForeignKey) {
    CheckParent(constraint, table, offset, session);
  } else if (constraint.kind == ConstraintKind::kPrimaryKey) {
    if (std::ranges::count(table.constraints, constraint.kind, &Constraint::kind) > 0) {
      Fail(ErrorCode::kInvalid, "A table can have only one PRIMARY KEY");
    }
  } else if (constraint.kind == ConstraintKind::kCheck) {
    for (const ColumnId column : ColumnsOf(*BindConstraint(constraint, table, session))) {
      constraint.columns.push_back(table.columns[column].name);
    }
  } else if (BelongsToColumn(constraint)) {
    BindConstraint(constraint, table, session);
    std::erase_if(table.constraints, [&](const Constraint& old) {
      return old.kind == constraint.kind && old.columns == constraint.columns;
    });
  }
  NameConstraint(constraint, table);
  table.constraints.push_back(std::move(constraint));
}

void CollectMentions(const ast::Expr& expr, const std::string& column,
                     std::vector<size_t>& places) {
  // Of `a.b`, the column is `a`, and the node's offset is that of its first name.
  if (expr.kind == ast::Expr::Kind::kColumn &&
      (expr.qualifiers.empty() ? expr.name : expr.qualifiers.front()) == column) {
    places.push_back(expr.offset);
  }
  for (const ast::Expr& arg : expr.args) CollectMentions(arg, column, places);
}

}  // namespace

bool BelongsToColumn(const Constraint& constraint) {
  return constraint.kind == ConstraintKind::kNotNull || constraint.kind == ConstraintKind::kDefault;
}

RowChecks::RowChecks(const SqlTable& table, const SessionState& session)
    : types_(table.ColumnTypes()) {
  for (const Constraint& constraint : table.constraints) {
    if (!constraint.enforced || constraint.kind == ConstraintKind::kDefault) continue;
    Check& check = checks_.emplace_back(
        BindConstraint(constraint, table, session),
        fmt::format("{} of table '{}'", ConstraintText(constraint), table.name.name));
    for (const ColumnId column : ColumnsOf(*check.broken)) {
      check.columns.emplace_back(column, table.columns[column].name);
    }
  }
}

void RowChecks::Test(const Batch& rows) const {
  for (const Check& check : checks_) {
    Batch typed = rows;
    for (const auto& [id, name] : check.columns) {
      typed.columns[id] =
          Evaluate(*MakeCast(MakeColumn(id, rows.columns[id].type()), types_[id]), rows);
    }
    const Vector broken = Evaluate(*check.broken, typed);
    for (size_t row = 0; row < rows.rows; ++row) {
      if (broken.IsNull(row) || broken.values<int64_t>()[row] == 0) continue;
      std::string values;
      for (const auto& [id, name] : check.columns) {
        std::string text = typed.columns[id].IsNull(row) ? "NULL" : "";
        if (text.empty()) AppendDisplayText(text, typed.columns[id], row);
        values += fmt::format("{} {} = {:.80}", values.empty() ? " with" : ",", name, text);
      }
      Fail(ErrorCode::kInvalid, "A row{} breaks {}", values, check.label);
    }
  }
}

ExprPtr DefaultValue(const SqlTable& table, size_t column, const SessionState& session) {
  for (const Constraint& constraint : table.constraints) {
    if (constraint.kind == ConstraintKind::kDefault && constraint.enforced &&
        SameName(constraint.columns.front(), table.columns[column].name)) {
      return BindConstraint(constraint, table, session);
    }
  }
  return MakeConstant({}, table.columns[column].type);
}

void AddConstraints(SqlTable& table, std::span<const ast::ConstraintDefinition> definitions,
                    const SessionState& session, std::vector<std::string>& notices) {
  for (const ast::ConstraintDefinition& definition : definitions) {
    At(definition.offset,
       [&] { AddConstraint(table, definition.constraint, definition.offset, session); });
    if (definition.constraint.is_key() && !definition.disabled) {
      notices.push_back(fmt::format("{} {} is recorded, but not enforced",
                                    WordsOf(definition.constraint).sql,
                                    QuotedList(definition.constraint.columns)));
    }
  }
}

void RenameInConstraints(SqlTable& table, const std::string& from, const std::string& to) {
  for (Constraint& constraint : table.constraints) {
    std::ranges::replace(constraint.columns, from, to);
    if (TableName{constraint.parent_database, constraint.parent_table} == table.name) {
      std::ranges::replace(constraint.parent_columns, from, to);
    }
    if (constraint.kind != ConstraintKind::kCheck) continue;
    std::string& text = constraint.expression;
    std::vector<size_t> places;
    CollectMentions(ParseExpression(text), from, places);
    std::ranges::sort(places, std::greater());
    places.erase(std::ranges::unique(places).begin(), places.end());
    for (const size_t place : places) {
      text.replace(place, Lex(text, place).text.size(), QuoteName(to));
    }
  }
}

void RefitConstraints(SqlTable& table, const SessionState& session) {
  const auto is_gone = [&](const std::string& name) {
    return std::ranges::none_of(
        table.columns, [&](const SqlColumn& column) { return SameName(column.name, name); });
  };
  std::erase_if(table.constraints, [&](const Constraint& constraint) {
    return BelongsToColumn(constraint) && is_gone(constraint.columns.front());
  });
  for (const Constraint& constraint : table.constraints) {
    if (const auto gone = std::ranges::find_if(constraint.columns, is_gone);
        gone != constraint.columns.end()) {
      Fail(ErrorCode::kInvalid, "Constraint '{}' needs column '{}'. Drop the constraint first",
           constraint.name, *gone);
    }
    if (!constraint.is_key()) BindConstraint(constraint, table, session);
  }
}

std::string ConstraintText(const Constraint& constraint) {
  std::string text =
      fmt::format("CONSTRAINT {} {}", QuoteName(constraint.name), WordsOf(constraint).sql);
  if (constraint.kind == ConstraintKind::kDefault) text += " " + constraint.expression;
  if (constraint.kind == ConstraintKind::kCheck) text += " (" + constraint.expression + ")";
  if (constraint.is_key()) text += " " + QuotedList(constraint.columns);
  if (constraint.kind == ConstraintKind::kForeignKey) {
    text += fmt::format(" REFERENCES {}.{} {}", QuoteName(constraint.parent_database),
                        QuoteName(constraint.parent_table), QuotedList(constraint.parent_columns));
  }
  if (!constraint.enforced) text += " DISABLE";
  if (!constraint.rely) text += " NORELY";
  return text;
}

}  // namespace colonnade
