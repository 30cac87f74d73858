// Columns and constraints.

#include <utility>

#include "sql/parse/statement_error.h"
#include "sql/parse/statement_grammar.h"

namespace colonnade::grammar {
namespace {

std::vector<std::string> ParseKeyColumns(TokenCursor& in) {
  std::vector<std::string> names;
  for (ast::Name& name : in.ExpectColumnNames()) names.push_back(std::move(name.text));
  return names;
}

std::string ParseKeptExpr(TokenCursor& in, ast::Expr (*parse)(TokenCursor&)) {
  const TokenCursor start = in;
  parse(in);
  return TextBetween(start, in);
}

void ParseReferences(TokenCursor& in, Constraint& key) {
  in.Expect("references");
  ast::TableName parent = in.ExpectTableName();
  key.parent_database = std::move(parent.database.text);
  key.parent_table = std::move(parent.table.text);
  key.parent_columns = ParseKeyColumns(in);
}

void ParseEnforcement(TokenCursor& in, ast::ConstraintDefinition& definition) {
  Constraint& constraint = definition.constraint;
  if (constraint.is_key() && in.IsAny({"enable", "enforced"})) {
    FailAt(in.offset(), ErrorCode::kUnsupported,
           "Enforcing a key is not supported, as in Hive. Write DISABLE, and it is recorded");
  }
  definition.disabled = in.Accept("disable") || in.AcceptPhrase({"not", "enforced"});
  if (!definition.disabled) in.AcceptAny({"enable", "enforced"});
  constraint.enforced = !definition.disabled && !constraint.is_key();
  in.Refuse({"validate"}, "Validating the rows that a table already has");
  in.Accept("novalidate");
  constraint.rely = !in.Accept("norely");
  if (constraint.rely) in.Accept("rely");
}

// `column` is the one that it follows, or nullptr for a constraint of the table.
ast::ConstraintDefinition ParseConstraint(TokenCursor& in, const ast::Name* column) {
  using Kind = Constraint::Kind;
  ast::ConstraintDefinition definition{.offset = in.offset()};
  Constraint& constraint = definition.constraint;
  if (in.Accept("constraint")) constraint.name = in.ExpectName("a name for the constraint").text;
  if (in.Accept("check")) {
    constraint.kind = Kind::kCheck;
    in.Expect("(");
    constraint.expression = ParseKeptExpr(in, ParseExpr);
    in.Expect(")");
  } else if (in.AcceptPhrase({"primary", "key"})) {
    constraint.kind = Kind::kPrimaryKey;
  } else if (in.Accept("unique")) {
    constraint.kind = Kind::kUnique;
  } else if (column != nullptr ? in.Is("references") : in.AcceptPhrase({"foreign", "key"})) {
    constraint.kind = Kind::kForeignKey;
  } else if (column == nullptr) {
    in.FailExpected("PRIMARY KEY, FOREIGN KEY, UNIQUE or CHECK");
  } else if (in.Accept("default")) {
    constraint.kind = Kind::kDefault;
    constraint.expression = ParseKeptExpr(in, ParseArithmetic);
  } else if (!in.AcceptPhrase({"not", "null"})) {
    in.FailExpected("NOT NULL, DEFAULT, CHECK, PRIMARY KEY, UNIQUE or REFERENCES");
  }
  if (constraint.kind != Kind::kCheck) {
    constraint.columns = column != nullptr ? std::vector{column->text} : ParseKeyColumns(in);
  }
  if (constraint.kind == Kind::kForeignKey) ParseReferences(in, constraint);
  ParseEnforcement(in, definition);
  return definition;
}

bool StartsTableConstraint(const TokenCursor& in) {
  return in.Is("constraint") || in.IsPhrase({"primary", "key"}) ||
         in.IsPhrase({"foreign", "key"}) || in.IsPhrase({"unique", "("}) ||
         in.IsPhrase({"check", "("});
}

}  // namespace

std::string TextBetween(TokenCursor start, const TokenCursor& end) {
  if (start.parameters_taken() != end.parameters_taken()) {
    FailAt(start.offset(), ErrorCode::kInvalid, "This is kept as text, so it cannot hold a ?");
  }
  const Token first = start.token();
  size_t size = 0;
  while (start.offset() < end.offset()) size = start.Take().end() - first.offset;
  return {first.text.data(), size};
}

ast::ConstraintDefinition ParseTableConstraint(TokenCursor& in) {
  return ParseConstraint(in, nullptr);
}

bool ParseColumnOptions(TokenCursor& in, ast::ColumnDefinition& column,
                        std::vector<ast::ConstraintDefinition>& constraints) {
  bool has_comment = false;
  while (true) {
    if (in.Accept("comment")) {
      column.comment = in.ExpectString("a comment");
      has_comment = true;
    } else if (in.IsAny(
                   {"constraint", "not", "default", "check", "primary", "unique", "references"})) {
      constraints.push_back(ParseConstraint(in, &column.name));
    } else {
      return has_comment;
    }
  }
}

std::vector<ast::ColumnDefinition> ParseColumns(
    TokenCursor& in, bool needs_types, std::vector<ast::ConstraintDefinition>& constraints) {
  std::vector<ast::ColumnDefinition> columns;
  in.Expect("(");
  do {
    if (StartsTableConstraint(in)) {
      constraints.push_back(ParseTableConstraint(in));
      continue;
    }
    ast::ColumnDefinition column{.name = in.ExpectName("a column name")};
    if (needs_types || !in.IsAny({",", ")", "comment"})) column.type = ParseType(in);
    ParseColumnOptions(in, column, constraints);
    columns.push_back(std::move(column));
  } while (in.Accept(","));
  if (!in.Accept(")")) in.FailExpected("',' or ')'");
  return columns;
}

}  // namespace colonnade::grammar
