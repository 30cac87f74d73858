#include <utility>

#include "hql/parse/fault.h"
#include "hql/parse/grammar.h"

namespace colonnade::hql {
namespace {

std::string FamilyName(Scanner& in) {
  const Scanner start = in;
  std::string name = in.Name("a column family");
  if (name.find(':') != std::string::npos || in.Peek(":")) {
    start.Reject("a column family's name cannot hold `:`. Qualifiers need no declaration");
  }
  return name;
}

std::vector<std::string> FamilyList(Scanner& in) {
  std::vector<std::string> names;
  in.List([&] { names.push_back(FamilyName(in)); });
  return names;
}

// The 2009 syntax has options before a list, and the later one after it.
void ParseLaterOptions(Scanner& in, Level level, Options& earlier) {
  const Scanner start = in;
  Options later = ParseOptions(in, level);
  earlier.merge(later);
  if (!later.empty())
    start.Reject(fmt::format("an option is given twice:{}", FormatOptions(later)));
}

// A family may itself be called `index`, so this looks to the end of the definition.
bool AcceptIndex(Scanner& in, std::string_view keywords, std::string& family) {
  Scanner ahead = in;
  if (!ahead.Accept(keywords) || !ahead.AtName()) return false;
  family = FamilyName(ahead);
  if (!ahead.Peek(",") && !ahead.Peek(")")) return false;
  in = ahead;
  return true;
}

Definitions ParseDefinitions(Scanner& in) {
  Definitions definitions;
  in.List([&] {
    if (in.Accept("ACCESS GROUP")) {
      Definitions::Group& group = definitions.groups.emplace_back();
      group.name = in.Name("an access group's name");
      group.options = ParseOptions(in, Level::kGroup);
      if (in.Peek("(")) group.families = FamilyList(in);
      ParseLaterOptions(in, Level::kGroup, group.options);
    } else if (std::string family; AcceptIndex(in, "INDEX", family)) {
      definitions.indexes.push_back({family, IndexKind::kValue});
    } else if (AcceptIndex(in, "QUALIFIER INDEX", family)) {
      definitions.indexes.push_back({family, IndexKind::kQualifier});
    } else {
      definitions.families.push_back({FamilyName(in), ParseOptions(in, Level::kFamily)});
    }
  });
  return definitions;
}

AlterTable::Step ParseAlterStep(Scanner& in) {
  using Kind = AlterTable::Step::Kind;
  if (in.Accept("ADD")) return {.kind = Kind::kAdd, .definitions = ParseDefinitions(in)};
  if (in.Accept("MODIFY")) return {.kind = Kind::kModify, .definitions = ParseDefinitions(in)};
  if (in.Accept("DROP INDEX") || in.Accept("DROP VALUE INDEX")) {
    return {.kind = Kind::kDropIndexes, .families = FamilyList(in)};
  }
  if (in.Accept("DROP QUALIFIER INDEX")) {
    return {.kind = Kind::kDropIndexes, .families = FamilyList(in), .index = IndexKind::kQualifier};
  }
  if (in.Accept("DROP")) return {.kind = Kind::kDrop, .families = FamilyList(in)};
  if (!in.Accept("RENAME COLUMN FAMILY")) in.Expected("ADD, DROP, MODIFY or RENAME COLUMN FAMILY");
  const Scanner start = in;
  std::vector<std::string> names = FamilyList(in);
  if (names.size() != 2) start.Expected("(old name, new name)");
  return {.kind = Kind::kRename, .families = std::move(names)};
}

// A table may be called `counter` or `ttl`.
bool AtTableName(Scanner in) {
  in.Name("a table's name");
  return in.Peek("(") || in.Peek("LIKE") || in.Peek("WITH");
}

}  // namespace

CreateTable ParseCreateTable(Scanner& in) {
  CreateTable create;
  if (!AtTableName(in)) create.options = ParseOptions(in, Level::kTable);
  create.table = in.Name("a table's name");
  if (create.options.empty() && in.Accept("LIKE")) {
    create.like = in.Name("a table's name");
  } else if (create.options.empty() && in.Accept("WITH")) {
    create.schema_file = in.String("a file's name");
  } else {
    create.definitions = ParseDefinitions(in);
    ParseLaterOptions(in, Level::kTable, create.options);
  }
  return create;
}

AlterTable ParseAlterTable(Scanner& in) {
  AlterTable alter;
  in.Expect("TABLE");
  alter.table = in.Name("a table's name");
  if (in.Accept("WITH")) {
    alter.schema_file = in.String("a file's name");
    return alter;
  }
  do {
    alter.steps.push_back(ParseAlterStep(in));
  } while (in.AtName());
  return alter;
}

}  // namespace colonnade::hql
