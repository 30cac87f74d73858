#include "sql/parse/parser.h"

#include <array>
#include <utility>

#include "sql/parse/grammar.h"
#include "sql/parse/statement_error.h"

namespace colonnade {
namespace {

using Body = decltype(ast::Statement::body);

ast::PartitionSpec ParsePartitionSpec(TokenCursor& in) {
  ast::PartitionSpec spec;
  if (!in.Accept("partition")) return spec;
  in.Expect("(");
  do {
    ast::PartitionValue entry{.column = in.ExpectName("a partition column")};
    if (in.AcceptAny({"=", "=="})) entry.value = grammar::ParseArithmetic(in);
    spec.push_back(std::move(entry));
  } while (in.Accept(","));
  in.Expect(")");
  return spec;
}

ast::Insert ParseInsert(TokenCursor& in, std::optional<ast::From> from) {
  in.Expect("insert");
  ast::Insert insert{.overwrite = in.Accept("overwrite")};
  if (!insert.overwrite && !in.Accept("into")) in.FailExpected("INTO or OVERWRITE");
  if (insert.overwrite && in.IsAny({"local", "directory"})) {
    FailUnsupported(in.offset(), "INSERT OVERWRITE DIRECTORY");
  }
  in.Accept("table");
  insert.table = in.ExpectTableName();
  insert.partition = ParsePartitionSpec(in);
  insert.if_not_exists = insert.overwrite && in.AcceptPhrase({"if", "not", "exists"});
  if (in.Is("(") && !grammar::StartsQuery(in)) insert.columns = in.ExpectColumnNames();
  insert.query = from ? grammar::ParseQueryBody(in, std::move(from)) : grammar::ParseQuery(in);
  in.Refuse({"insert"}, "More than one INSERT in a statement");
  return insert;
}

// Either may start with WITH or FROM.
std::variant<ast::Query, ast::Insert> ParseQueryOrInsert(TokenCursor& in) {
  const size_t offset = in.offset();
  std::vector<ast::NamedQuery> with = grammar::ParseWith(in);
  std::optional<ast::From> from;
  if (in.Accept("from")) from = grammar::ParseFrom(in);
  if (!in.Is("insert")) {
    ast::Query query = grammar::ParseQueryBody(in, std::move(from));
    query.with = std::move(with);
    return query;
  }
  ast::Insert insert = ParseInsert(in, std::move(from));
  if (!with.empty()) {
    ast::Compound inner{.first = std::make_unique<ast::Query>(std::move(insert.query))};
    insert.query = {.offset = offset, .with = std::move(with), .body = std::move(inner)};
  }
  return insert;
}

bool StartsQueryOrInsert(const TokenCursor& in) {
  return in.IsAny({"select", "insert", "with", "from", "values", "("});
}

ast::LoadData ParseLoad(TokenCursor& in) {
  in.Expect("data");
  in.Accept("local");
  in.Expect("inpath");
  ast::LoadData load{.path_offset = in.offset()};
  load.path = in.ExpectString("a path");
  load.overwrite = in.Accept("overwrite");
  in.Expect("into");
  in.Expect("table");
  load.table = in.ExpectTableName();
  load.partition = ParsePartitionSpec(in);
  in.Refuse({"inputformat"}, "LOAD DATA with INPUTFORMAT");
  return load;
}

// Refuses the things other than tables and databases that Hive can create or drop.
void RefuseOtherObjects(const TokenCursor& in, std::string_view verb) {
  if (in.IsAny({"temporary", "materialized"})) {
    FailUnsupported(in.offset(), fmt::format("{} {} {:.20}", verb, UpperName(in.token().text),
                                             UpperName(in.Peek().text)));
  }
  if (in.IsAny({"view", "function", "index", "role", "connector", "scheduled", "resource"})) {
    FailUnsupported(in.offset(), fmt::format("{} {}", verb, UpperName(in.token().text)));
  }
}

Body ParseCreate(TokenCursor& in) {
  in.Refuse({"or", "replace"}, "CREATE OR REPLACE VIEW");
  RefuseOtherObjects(in, "CREATE");
  if (!in.AcceptAny({"database", "schema"})) return grammar::ParseCreateTable(in);
  ast::CreateDatabase create{.if_not_exists = in.AcceptPhrase({"if", "not", "exists"})};
  create.name = in.ExpectName("a database name");
  if (in.Accept("comment")) create.has_description = !in.ExpectString("a comment").empty();
  if (in.IsAny({"location", "managedlocation"})) {
    FailUnsupported(in.offset(), "A database's LOCATION");
  }
  if (in.AcceptPhrase({"with", "dbproperties"})) {
    grammar::ParseProperties(in);
    create.has_description = true;
  }
  return create;
}

Body ParseDrop(TokenCursor& in) {
  RefuseOtherObjects(in, "DROP");
  if (in.AcceptAny({"database", "schema"})) {
    ast::DropDatabase drop{.if_exists = in.AcceptPhrase({"if", "exists"})};
    drop.name = in.ExpectName("a database name");
    drop.cascade = !in.Accept("restrict") && in.Accept("cascade");
    return drop;
  }
  if (!in.Accept("table")) in.FailExpected("TABLE or DATABASE");
  ast::DropTable drop{.if_exists = in.AcceptPhrase({"if", "exists"})};
  drop.name = in.ExpectTableName();
  in.Accept("purge");
  return drop;
}

ast::SetProperties ParseAlterTable(TokenCursor& in) {
  ast::SetProperties alter{.table = in.ExpectTableName()};
  if (!in.AcceptPhrase({"set", "tblproperties"})) {
    FailUnsupported(in.offset(), "ALTER TABLE other than SET TBLPROPERTIES");
  }
  alter.properties = grammar::ParseProperties(in);
  return alter;
}

ast::Truncate ParseTruncate(TokenCursor& in) {
  in.Accept("table");
  ast::Truncate truncate{.table = in.ExpectTableName(), .partition = ParsePartitionSpec(in)};
  in.Refuse({"columns"}, "TRUNCATE with COLUMNS");
  in.Accept("force");
  return truncate;
}

std::optional<std::string> ParsePattern(TokenCursor& in) {
  if (!in.Accept("like") && !in.Is(Token::Kind::kString)) return std::nullopt;
  return in.IsName() ? in.ExpectName("a pattern").text : in.ExpectString("a pattern");
}

Body ParseShow(TokenCursor& in) {
  if (in.AcceptAny({"databases", "schemas"})) return ast::ShowDatabases{ParsePattern(in)};
  if (in.Accept("functions")) return ast::ShowFunctions{ParsePattern(in)};
  if (in.AcceptPhrase({"create", "table"})) return ast::ShowCreateTable{in.ExpectTableName()};
  if (in.Accept("tables")) {
    ast::ShowTables show;
    if (in.AcceptAny({"in", "from"})) show.database = in.ExpectName("a database name");
    show.pattern = ParsePattern(in);
    return show;
  }
  if (in.Accept("columns")) {
    if (!in.AcceptAny({"in", "from"})) in.FailExpected("IN or FROM");
    ast::ShowColumns show{in.ExpectTableName()};
    if (in.AcceptAny({"in", "from"})) show.table.database = in.ExpectName("a database name");
    show.pattern = ParsePattern(in);
    return show;
  }
  if (in.Accept("partitions")) {
    ast::ShowPartitions show{in.ExpectTableName(), ParsePartitionSpec(in)};
    if (in.IsAny({"where", "order", "limit"})) {
      FailUnsupported(in.offset(), "SHOW PARTITIONS with " + UpperName(in.token().text));
    }
    return show;
  }
  if (in.IsAny({"views", "materialized", "tblproperties", "table", "create", "locks", "conf",
                "compactions", "transactions", "roles", "grant", "indexes", "sorted"})) {
    FailUnsupported(in.offset(), "SHOW " + UpperName(in.token().text));
  }
  in.FailExpected("DATABASES, TABLES, COLUMNS, PARTITIONS, FUNCTIONS or CREATE TABLE");
}

ast::Describe ParseDescribe(TokenCursor& in) {
  if (in.IsAny({"extended", "formatted", "function", "database", "schema"}) &&
      in.Peek().kind != Token::Kind::kEnd && !in.Peek().Is(";")) {
    FailUnsupported(in.offset(), "DESCRIBE " + UpperName(in.token().text));
  }
  ast::Describe describe{in.ExpectTableName()};
  in.Refuse({"partition", "("}, "DESCRIBE with PARTITION");
  if (in.IsName()) describe.column = in.ExpectName("a column name");
  return describe;
}

ast::Explain ParseExplain(TokenCursor& in) {
  in.Accept("extended");
  if (StartsQueryOrInsert(in)) return {ParseQueryOrInsert(in)};
  if (!in.Is(Token::Kind::kWord)) in.FailExpected("a query");
  FailUnsupported(in.offset(), fmt::format("EXPLAIN {:.40}", UpperName(in.token().text)));
}

std::string_view Trimmed(std::string_view text, std::string_view unwanted = " \t\r\n") {
  text.remove_prefix(std::min(text.find_first_not_of(unwanted), text.size()));
  return text.substr(0, text.find_last_not_of(unwanted) + 1);
}

// Names and values are free text, not tokens.
ast::Set ParseSet(TokenCursor& in) {
  const size_t start = in.token().end();
  const std::string_view rest = in.TakeRawRest();
  const std::string_view text = Trimmed(rest, " \t\r\n;");
  const size_t equals = text.find('=');
  ast::Set set{.name = {std::string(Trimmed(text.substr(0, equals))),
                        start + static_cast<size_t>(text.data() - rest.data())}};
  if (equals != std::string_view::npos) set.value = Trimmed(text.substr(equals + 1));
  return set;
}

[[noreturn]] void FailOnUnknownStatement(const TokenCursor& in) {
  if (in.IsAny({"alter", "update", "delete", "merge",   "msck",    "export", "import",
                "grant", "revoke", "lock",   "unlock",  "start",   "commit", "rollback",
                "dfs",   "source", "reload", "prepare", "execute", "abort"})) {
    const std::string object = in.Is("alter") ? " " + UpperName(in.Peek().text.substr(0, 20)) : "";
    FailUnsupported(in.offset(), UpperName(in.token().text) + object);
  }
  if (!in.Is(Token::Kind::kWord)) in.FailExpected("a statement");
  const std::array<std::string, 13> known = {"SELECT", "INSERT",   "CREATE",  "DROP", "LOAD",
                                             "SHOW",   "DESCRIBE", "EXPLAIN", "USE",  "SET",
                                             "WITH",   "TRUNCATE", "FROM"};
  const std::string_view word = in.token().text.substr(0, 40);
  FailAt(in.offset(), ErrorCode::kInvalid, "Unknown statement '{}'{}", word,
         DidYouMean(word, known));
}

Body ParseBody(TokenCursor& in) {
  if (StartsQueryOrInsert(in)) {
    return std::visit([](auto statement) -> Body { return statement; }, ParseQueryOrInsert(in));
  }
  if (in.Accept("create")) return ParseCreate(in);
  if (in.Accept("drop")) return ParseDrop(in);
  if (in.AcceptPhrase({"alter", "table"})) return ParseAlterTable(in);
  if (in.Accept("load")) return ParseLoad(in);
  if (in.Accept("truncate")) return ParseTruncate(in);
  if (in.Accept("show")) return ParseShow(in);
  if (in.AcceptAny({"describe", "desc"})) return ParseDescribe(in);
  if (in.Accept("explain")) return ParseExplain(in);
  if (in.Accept("use")) return ast::Use{in.ExpectName("a database name")};
  if (in.Is("set")) return ParseSet(in);
  if (in.Accept("reset")) return ast::Reset{};
  if (in.Is(Token::Kind::kEnd) || in.Is(";")) return ast::Ignored{};
  if (in.Accept("add")) {
    if (!in.IsAny({"jar", "jars", "file", "files", "archive", "archives"})) in.FailExpected("JAR");
  } else if (!in.IsPhrase({"analyze", "table"})) {
    FailOnUnknownStatement(in);
  }
  in.TakeRawRest();
  return ast::Ignored{};
}

}  // namespace

ast::Statement ParseStatement(std::string_view text, std::span<const Parameter> parameters) {
  TokenCursor in(text, parameters);
  ast::Statement statement{.offset = in.offset(), .body = ParseBody(in)};
  in.Accept(";");
  if (!in.Is(Token::Kind::kEnd)) in.FailExpected("the end of the statement");
  if (in.parameters_taken() < parameters.size()) {
    FailAt(statement.offset, ErrorCode::kInvalid,
           "There are more parameters ({}) than question marks ({})", parameters.size(),
           in.parameters_taken());
  }
  return statement;
}

}  // namespace colonnade
