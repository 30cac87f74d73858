// CREATE and DROP, apart from the clauses of CREATE TABLE.

#include <utility>

#include "sql/parse/statement_error.h"
#include "sql/parse/statement_grammar.h"

namespace colonnade::grammar {
namespace {

// Refuses the other things that Hive can create or drop.
void RefuseOtherObjects(TokenCursor in, std::string_view verb) {
  in.Accept("temporary");
  if (in.Is("function")) {
    FailAt(in.offset(), ErrorCode::kUnsupported,
           "{} FUNCTION is not supported, as there are no Java functions. Use CREATE TEMPORARY "
           "MACRO for an expression",
           verb);
  }
  if (in.IsAny({"index", "role", "connector", "remote", "scheduled", "resource"})) {
    FailUnsupported(in.offset(), fmt::format("{} {}", verb, UpperName(in.token().text)));
  }
}

ast::CreateDatabase ParseCreateDatabase(TokenCursor& in) {
  ast::CreateDatabase create{.if_not_exists = in.AcceptPhrase({"if", "not", "exists"})};
  create.name = in.ExpectName("a database name");
  if (in.Accept("comment")) create.comment = in.ExpectString("a comment");
  if (in.IsAny({"location", "managedlocation"})) {
    FailAt(in.offset(), ErrorCode::kUnsupported,
           "A database's LOCATION is not supported. Leave it out, or give each table its own");
  }
  if (in.AcceptPhrase({"with", "dbproperties"})) create.properties = ParseProperties(in);
  return create;
}

// How a materialized view would be stored means nothing, as none is.
void SkipViewStorage(TokenCursor& in) {
  for (const std::string_view word : {"clustered", "distributed", "sorted"}) {
    if (in.AcceptPhrase({word, "on"})) in.ExpectColumnNames();
  }
  ast::FileFormat unused;
  AcceptRowFormat(in, unused);
  AcceptStoredAs(in, unused);
}

ast::CreateView ParseCreateView(TokenCursor& in) {
  using Mode = ast::CreateView::Mode;
  ast::CreateView view{.mode = in.AcceptPhrase({"or", "replace"}) ? Mode::kReplace : Mode::kFail,
                       .materialized = in.Accept("materialized")};
  in.Expect("view");
  if (view.mode == Mode::kFail && in.AcceptPhrase({"if", "not", "exists"})) view.mode = Mode::kKeep;
  view.name = in.ExpectTableName();
  if (in.Accept("(")) {
    do {
      view.columns.push_back({in.ExpectName("a column name")});
      if (in.Accept("comment")) view.columns.back().comment = in.ExpectString("a comment");
    } while (in.Accept(","));
    in.Expect(")");
  }
  if (view.materialized) in.AcceptPhrase({"disable", "rewrite"});
  if (in.Accept("comment")) view.comment = in.ExpectString("a comment");
  if (in.AcceptPhrase({"partitioned", "on"})) view.partition_columns = in.ExpectColumnNames();
  if (view.materialized) SkipViewStorage(in);
  if (in.Accept("tblproperties")) view.properties = ParseProperties(in);
  ParseViewQuery(in, view);
  return view;
}

ast::CreateMacro ParseCreateMacro(TokenCursor& in) {
  ast::CreateMacro macro{.name = in.ExpectName("a name for the macro")};
  in.Expect("(");
  if (!in.Is(")")) {
    do {
      macro.parameters.push_back({in.ExpectName("a parameter's name"), ParseType(in)});
    } while (in.Accept(","));
  }
  in.Expect(")");
  macro.body = ParseExpr(in);
  return macro;
}

}  // namespace

void ParseViewQuery(TokenCursor& in, ast::CreateView& view) {
  in.Expect("as");
  const TokenCursor start = in;
  view.query = ParseQuery(in);
  view.text = TextBetween(start, in);
}

StatementBody ParseCreate(TokenCursor& in) {
  RefuseOtherObjects(in, "CREATE");
  if (in.AcceptAny({"database", "schema"})) return ParseCreateDatabase(in);
  if (in.IsAny({"or", "materialized", "view"})) return ParseCreateView(in);
  if (in.AcceptPhrase({"temporary", "macro"})) return ParseCreateMacro(in);
  return ParseCreateTable(in);
}

StatementBody ParseDrop(TokenCursor& in) {
  RefuseOtherObjects(in, "DROP");
  if (in.AcceptAny({"database", "schema"})) {
    ast::DropDatabase drop{.if_exists = in.AcceptPhrase({"if", "exists"})};
    drop.name = in.ExpectName("a database name");
    drop.cascade = !in.Accept("restrict") && in.Accept("cascade");
    return drop;
  }
  if (in.AcceptPhrase({"temporary", "macro"})) {
    ast::DropMacro drop{.if_exists = in.AcceptPhrase({"if", "exists"})};
    drop.name = in.ExpectName("a macro's name");
    return drop;
  }
  ast::DropTable drop{.view = in.Accept("view") || in.AcceptPhrase({"materialized", "view"})};
  if (!drop.view && !in.Accept("table"))
    in.FailExpected("TABLE, VIEW, DATABASE or TEMPORARY MACRO");
  drop.if_exists = in.AcceptPhrase({"if", "exists"});
  drop.name = in.ExpectTableName();
  in.Accept("purge");
  return drop;
}

}  // namespace colonnade::grammar
