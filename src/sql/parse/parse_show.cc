// SHOW and DESCRIBE.

#include <utility>

#include "sql/parse/statement_error.h"
#include "sql/parse/statement_grammar.h"

namespace colonnade::grammar {
namespace {

std::optional<std::string> AcceptPattern(TokenCursor& in) {
  if (!in.Accept("like") && !in.Is(Token::Kind::kString) && !in.IsName()) return std::nullopt;
  return in.IsName() ? in.ExpectName("a pattern").text : in.ExpectString("a pattern");
}

ast::ShowTables ParseShowTables(TokenCursor& in, ast::ShowTables::Kind kind) {
  ast::ShowTables show{kind};
  if (in.AcceptAny({"in", "from"})) show.database = in.ExpectName("a database name");
  in.Refuse({"where"}, "SHOW TABLES with WHERE");
  show.pattern = AcceptPattern(in);
  return show;
}

ast::ShowColumns ParseShowColumns(TokenCursor& in) {
  ast::ShowColumns show{.sorted = in.Accept("sorted")};
  in.Expect("columns");
  if (!in.AcceptAny({"in", "from"})) in.FailExpected("IN or FROM");
  show.table = in.ExpectTableName();
  if (in.AcceptAny({"in", "from"})) show.table.database = in.ExpectName("a database name");
  show.pattern = AcceptPattern(in);
  return show;
}

ast::ShowPartitions ParseShowPartitions(TokenCursor& in) {
  ast::ShowPartitions show{in.ExpectTableName(), ParsePartitionSpec(in)};
  if (in.Accept("where")) show.where = ParseExpr(in);
  if (in.AcceptPhrase({"order", "by"})) show.order_by = ParseOrderKeys(in);
  if (in.Accept("limit")) show.limit = in.ExpectCount("a number of partitions");
  return show;
}

ast::ShowProperties ParseShowProperties(TokenCursor& in) {
  ast::ShowProperties show{in.ExpectTableName()};
  if (in.Accept("(")) {
    show.name = in.ExpectString("a property's name");
    in.Expect(")");
  }
  return show;
}

// Accepts a word that could also be the name of the table that ends the statement.
bool AcceptBeforeMore(TokenCursor& in, std::string_view word) {
  const Token next = in.Peek();
  return next.kind != Token::Kind::kEnd && !next.Is(";") && !next.Is(".") && in.Accept(word);
}

// It may be a keyword or an operator.
ast::Name ParseFunctionName(TokenCursor& in) {
  const size_t offset = in.offset();
  if (in.Is(Token::Kind::kString)) return {LowerName(in.ExpectString("a function")), offset};
  if (in.Is(Token::Kind::kSymbol) && !in.Is(";")) return {std::string(in.Take().text), offset};
  return in.ExpectAnyName("a function");
}

}  // namespace

StatementBody ParseShow(TokenCursor& in) {
  using Kind = ast::ShowTables::Kind;
  if (in.AcceptAny({"databases", "schemas"})) return ast::ShowDatabases{AcceptPattern(in)};
  if (in.Accept("functions")) return ast::ShowFunctions{AcceptPattern(in)};
  if (in.Accept("tables")) return ParseShowTables(in, Kind::kAll);
  if (in.Accept("views")) return ParseShowTables(in, Kind::kViews);
  if (in.AcceptPhrase({"materialized", "views"})) {
    return ParseShowTables(in, Kind::kMaterializedViews);
  }
  if (in.IsAny({"columns", "sorted"})) return ParseShowColumns(in);
  if (in.Accept("partitions")) return ParseShowPartitions(in);
  if (in.Accept("tblproperties")) return ParseShowProperties(in);
  if (in.Accept("create")) {
    if (in.AcceptAny({"database", "schema"})) {
      return ast::ShowCreateDatabase{in.ExpectName("a database name")};
    }
    if (!in.AcceptAny({"table", "view"})) in.FailExpected("TABLE or DATABASE");
    return ast::ShowCreateTable{in.ExpectTableName()};
  }
  if (in.IsAny({"table", "extended", "locks", "conf", "compactions", "transactions", "roles",
                "grant", "indexes", "current"})) {
    FailUnsupported(in.offset(), "SHOW " + UpperName(in.token().text));
  }
  in.FailExpected(
      "DATABASES, TABLES, VIEWS, COLUMNS, PARTITIONS, TBLPROPERTIES, FUNCTIONS or CREATE TABLE");
}

StatementBody ParseDescribe(TokenCursor& in) {
  if (AcceptBeforeMore(in, "database") || AcceptBeforeMore(in, "schema")) {
    return ast::DescribeDatabase{AcceptBeforeMore(in, "extended"),
                                 in.ExpectName("a database name")};
  }
  if (AcceptBeforeMore(in, "function")) {
    return ast::DescribeFunction{AcceptBeforeMore(in, "extended"), ParseFunctionName(in)};
  }
  ast::Describe describe;
  if (AcceptBeforeMore(in, "extended")) {
    describe.detail = ast::Describe::Detail::kExtended;
  } else if (AcceptBeforeMore(in, "formatted")) {
    describe.detail = ast::Describe::Detail::kFormatted;
  }
  describe.table = in.ExpectTableName();
  if (in.IsPhrase({"partition", "("})) describe.partition = ParsePartitionSpec(in);
  if (in.IsName()) {
    do {
      describe.column.push_back(in.ExpectAnyName("a column name"));
    } while (in.Accept("."));
  }
  return describe;
}

}  // namespace colonnade::grammar
