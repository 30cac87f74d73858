// INSERT, UPDATE, DELETE, MERGE, LOAD DATA and TRUNCATE.

#include <algorithm>
#include <utility>

#include "sql/parse/statement_error.h"
#include "sql/parse/statement_grammar.h"

namespace colonnade::grammar {
namespace {

using ChangeClause = ast::ChangeRows::Clause;

// Each holds a query's plan, and a writer's memory, until the statement ends.
constexpr size_t kMaxInserts = 1000;

// The WITH and FROM that a statement may start with.
struct Preamble {
  explicit Preamble(TokenCursor& in) : offset(in.offset()), with(ParseWith(in)) {
    if (in.Accept("from")) from = ParseFrom(in);
  }

  size_t offset;
  std::vector<ast::NamedQuery> with;
  std::optional<ast::From> from;
};

ast::Directory ParseDirectory(TokenCursor& in) {
  ast::Directory directory{.local = in.Accept("local")};
  in.Expect("directory");
  directory.path = ParsePath(in);
  AcceptRowFormat(in, directory.format);
  AcceptStoredAs(in, directory.format);
  return directory;
}

ast::Insert ParseInsert(TokenCursor& in, Preamble preamble) {
  in.Expect("insert");
  ast::Insert insert{.overwrite = in.Accept("overwrite")};
  if (!insert.overwrite && !in.Accept("into")) in.FailExpected("INTO or OVERWRITE");
  if (insert.overwrite && in.IsAny({"local", "directory"})) {
    insert.directory = ParseDirectory(in);
  } else {
    in.Accept("table");
    insert.table = in.ExpectTableName();
    insert.partition = ParsePartitionSpec(in);
    insert.if_not_exists = insert.overwrite && in.AcceptPhrase({"if", "not", "exists"});
    if (in.Is("(") && !StartsQuery(in)) insert.columns = in.ExpectColumnNames();
  }
  insert.query = preamble.from ? ParseQueryBody(in, std::move(preamble.from)) : ParseQuery(in);
  if (!preamble.with.empty()) {
    ast::Compound inner{.first = std::make_unique<ast::Query>(std::move(insert.query))};
    insert.query = {
        .offset = preamble.offset, .with = std::move(preamble.with), .body = std::move(inner)};
  }
  return insert;
}

ast::TableName EmptyName(size_t offset) { return {{.offset = offset}, {.offset = offset}}; }

bool IsLoneSource(const ast::From& from) {
  return from.joins.empty() && !std::holds_alternative<std::unique_ptr<ast::From>>(from.first.what);
}

ast::Query SourceQuery(TokenCursor start) {
  Preamble preamble(start);
  ast::From& from = preamble.from.value();
  if (IsLoneSource(from)) {
    from.first.lateral_views.clear();
    from.lateral_views.clear();
  }
  ast::Select select{.from = std::move(from)};
  select.items.push_back({{.kind = ast::Expr::Kind::kStar, .offset = preamble.offset}});
  return {.offset = preamble.offset, .with = std::move(preamble.with), .body = std::move(select)};
}

void ReadFromCopy(ast::Source& source) {
  const auto* table = std::get_if<ast::TableName>(&source.what);
  source = {.what = EmptyName(source.offset),
            .offset = source.offset,
            .alias = source.alias.text.empty() && table != nullptr ? table->table : source.alias,
            .lateral_views = std::move(source.lateral_views)};
}

// `start` is where their preamble begins.
std::vector<ast::Insert> ParseBranches(TokenCursor& in, const TokenCursor& start, bool from_copy) {
  std::vector<ast::Insert> inserts;
  while (in.Is("insert")) {
    if (inserts.size() == kMaxInserts) {
      FailAt(in.offset(), ErrorCode::kLimit, "A statement may have at most {} INSERTs",
             kMaxInserts);
    }
    TokenCursor again = start;
    Preamble preamble(again);
    if (from_copy) ReadFromCopy(preamble.from.value().first);
    inserts.push_back(ParseInsert(in, std::move(preamble)));
  }
  return inserts;
}

StatementBody ParseInserts(TokenCursor& in, const TokenCursor& start, Preamble preamble) {
  if (!preamble.from) return ParseInsert(in, std::move(preamble));
  TokenCursor again = in;
  ast::MultiInsert multi{ParseBranches(in, start, /*from_copy=*/false)};
  if (multi.inserts.size() == 1) return std::move(multi.inserts.front());
  multi.source = SourceQuery(start);
  if (IsLoneSource(*preamble.from)) {
    multi.inserts_from_copy = ParseBranches(again, start, /*from_copy=*/true);
  }
  return multi;
}

std::optional<ast::Expr> ParseValueOrDefault(TokenCursor& in) {
  TokenCursor next = in;
  if (next.Accept("default") &&
      (next.Is(Token::Kind::kEnd) || next.IsAny({",", ")", ";", "where", "when"}))) {
    in.Take();
    return std::nullopt;
  }
  return ParseExpr(in);
}

void ParseAssignments(TokenCursor& in, const ast::Name& alias, ChangeClause& clause) {
  in.Expect("set");
  do {
    ast::Name column = in.ExpectName("a column name");
    if (column.text == alias.text && in.Accept(".")) column = in.ExpectAnyName("a column name");
    clause.columns.push_back(std::move(column));
    if (!in.AcceptAny({"=", "=="})) in.FailExpected("'='");
    clause.values.push_back(ParseValueOrDefault(in));
  } while (in.Accept(","));
}

ChangeClause ParseWhen(TokenCursor& in, const ast::Name& alias) {
  ChangeClause clause{.offset = in.offset()};
  in.Expect("when");
  const bool matched = !in.Accept("not");
  in.Expect("matched");
  in.Refuse({"by"}, "WHEN NOT MATCHED BY");
  if (in.Accept("and")) clause.condition = ParseExpr(in);
  in.Expect("then");
  if (!matched) {
    clause.kind = ChangeClause::Kind::kInsert;
    in.Expect("insert");
    if (in.Is("(")) clause.columns = in.ExpectColumnNames();
    in.Expect("values");
    in.Expect("(");
    do {
      clause.values.push_back(ParseValueOrDefault(in));
    } while (in.Accept(","));
    in.Expect(")");
  } else if (in.Accept("delete")) {
    clause.kind = ChangeClause::Kind::kDelete;
  } else if (in.Accept("update")) {
    ParseAssignments(in, alias, clause);
  } else {
    in.FailExpected("UPDATE or DELETE");
  }
  return clause;
}

// Returns the join of the source with `target`.
ast::From ParseMerge(TokenCursor& in, ast::Source target, ast::ChangeRows& change) {
  const auto inserts = [](const ChangeClause& clause) {
    return clause.kind == ChangeClause::Kind::kInsert;
  };
  in.Expect("using");
  ast::From from = ParseFrom(in);
  in.Expect("on");
  ast::Join join{.right = std::move(target), .on = ParseExpr(in)};
  do {
    ChangeClause clause = ParseWhen(in, change.alias);
    if (std::ranges::any_of(change.clauses, [&](const ChangeClause& earlier) {
          return !earlier.condition && inserts(earlier) == inserts(clause);
        })) {
      FailAt(clause.offset, ErrorCode::kInvalid,
             "No row reaches this WHEN. Give the one before it a condition, with AND");
    }
    if (inserts(clause)) join.kind = ast::Join::Kind::kLeft;
    change.clauses.push_back(std::move(clause));
  } while (in.Is("when"));
  from.joins.push_back(std::move(join));
  return from;
}

ast::ChangeRows ParseChange(TokenCursor& in, Preamble preamble) {
  const Token verb = in.Take();
  if (!verb.Is("update")) in.Expect(verb.Is("merge") ? "into" : "from");
  ast::ChangeRows change{.table = in.ExpectTableName(), .is_merge = verb.Is("merge")};
  if (!in.Is("set")) change.alias = in.AcceptAlias();
  if (change.alias.text.empty()) change.alias = change.table.table;
  const size_t offset = change.table.table.offset;
  ast::Source target{.what = EmptyName(offset), .offset = offset, .alias = change.alias};
  ast::Select select;
  if (change.is_merge) {
    select.from = ParseMerge(in, std::move(target), change);
  } else {
    ChangeClause& clause = change.clauses.emplace_back(ChangeClause{.offset = verb.offset});
    if (verb.Is("update")) {
      ParseAssignments(in, change.alias, clause);
    } else {
      clause.kind = ChangeClause::Kind::kDelete;
    }
    select.from = ast::From{.first = std::move(target)};
    if (in.Accept("where")) select.where = ParseExpr(in);
  }
  change.rows = std::make_unique<ast::Query>(ast::Query{
      .offset = preamble.offset, .with = std::move(preamble.with), .body = std::move(select)});
  return change;
}

}  // namespace

bool StartsQueryOrWrite(const TokenCursor& in) {
  return in.IsAny({"select", "insert", "with", "from", "values", "(", "update", "delete", "merge"});
}

StatementBody ParseQueryOrWrite(TokenCursor& in) {
  const TokenCursor start = in;
  Preamble preamble(in);
  if (in.Is("insert")) return ParseInserts(in, start, std::move(preamble));
  if (!preamble.from && in.IsAny({"update", "delete", "merge"})) {
    return ParseChange(in, std::move(preamble));
  }
  ast::Query query = ParseQueryBody(in, std::move(preamble.from));
  query.with = std::move(preamble.with);
  return query;
}

ast::PartitionSpec ParsePartitionSpec(TokenCursor& in, bool comparisons) {
  ast::PartitionSpec spec;
  if (!in.Accept("partition")) return spec;
  in.Expect("(");
  do {
    ast::PartitionValue entry{.column = in.ExpectName("a partition column")};
    if (comparisons && in.IsAny({"<", "<=", ">", ">=", "<>", "!=", "like"})) {
      entry.comparison = in.Is("!=") ? "<>" : LowerName(in.token().text);
      in.Take();
      entry.value = ParseArithmetic(in);
    } else if (in.AcceptAny({"=", "=="})) {
      entry.value = ParseArithmetic(in);
    }
    spec.push_back(std::move(entry));
  } while (in.Accept(","));
  in.Expect(")");
  return spec;
}

ast::Path ParsePath(TokenCursor& in) {
  const size_t offset = in.offset();
  return {in.ExpectString("a path"), offset};
}

ast::LoadData ParseLoad(TokenCursor& in) {
  in.Expect("data");
  ast::LoadData load{.local = in.Accept("local")};
  in.Expect("inpath");
  load.path = ParsePath(in);
  load.overwrite = in.Accept("overwrite");
  in.Expect("into");
  in.Expect("table");
  load.table = in.ExpectTableName();
  load.partition = ParsePartitionSpec(in);
  in.Refuse({"inputformat"}, "LOAD DATA with INPUTFORMAT");
  return load;
}

ast::Truncate ParseTruncate(TokenCursor& in) {
  in.Accept("table");
  ast::Truncate truncate{.table = in.ExpectTableName(), .partition = ParsePartitionSpec(in)};
  in.Refuse({"columns"}, "TRUNCATE with COLUMNS");
  truncate.force = in.Accept("force");
  return truncate;
}

}  // namespace colonnade::grammar
