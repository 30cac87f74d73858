#include "hql/parse/parser.h"

#include "hql/parse/grammar.h"

namespace colonnade::hql {
namespace {

std::string TableName(Scanner& in) { return in.Name("a table's name"); }
std::string NamespaceName(Scanner& in) { return in.Name("a namespace's name"); }

Statement ParseCreate(Scanner& in) {
  if (in.Accept("TABLE")) return ParseCreateTable(in);
  if (!in.Accept("NAMESPACE") && !in.Accept("DATABASE")) in.Expected("TABLE or NAMESPACE");
  const bool if_first = in.Accept("IF NOT EXISTS");
  return CreateNamespace{NamespaceName(in), if_first || in.Accept("IF NOT EXISTS")};
}

Statement ParseDrop(Scanner& in) {
  const bool is_table = in.Accept("TABLE");
  if (!is_table && !in.Accept("NAMESPACE") && !in.Accept("DATABASE")) {
    in.Expected("TABLE or NAMESPACE");
  }
  const bool if_exists = in.Accept("IF EXISTS");
  if (is_table) return DropTable{TableName(in), if_exists};
  return DropNamespace{NamespaceName(in), if_exists};
}

Statement ParseShow(Scanner& in) {
  if (in.Accept("TABLES")) return ShowTables{};
  if (!in.Accept("CREATE TABLE")) in.Expected("TABLES or CREATE TABLE");
  return ShowCreateTable{TableName(in)};
}

Statement ParseDescribe(Scanner& in) {
  in.Expect("TABLE");
  const bool with_ids = in.Accept("WITH IDS");
  return DescribeTable{TableName(in), with_ids};
}

Statement ParseRename(Scanner& in) {
  in.Expect("TABLE");
  std::string table = TableName(in);
  in.Expect("TO");
  return RenameTable{std::move(table), TableName(in)};
}

Statement ParseRebuild(Scanner& in) {
  if (!in.Accept("VALUE")) in.Accept("QUALIFIER");
  in.Expect("INDICES");
  return RebuildIndices{TableName(in)};
}

Statement ParseCompact(Scanner& in) {
  if (in.Accept("TYPE")) {
    in.Accept("=");
    if (!in.Accept("MINOR") && !in.Accept("MAJOR") && !in.Accept("MERGING") && !in.Accept("GC")) {
      in.Expected("MINOR, MAJOR, MERGING or GC");
    }
  }
  if (in.Accept("RANGES ALL")) return Compact{};
  if (!in.Accept("TABLE")) in.Expected("TABLE or RANGES ALL");
  return Compact{TableName(in)};
}

Statement ParseStatement(Scanner& in) {
  constexpr int64_t kMaxPauseSeconds = 1'000'000;
  if (in.Accept("SELECT")) return ParseSelect(in);
  if (in.Accept("INSERT")) return ParseInsert(in);
  if (in.Accept("DELETE")) return ParseDelete(in);
  if (in.Accept("LOAD")) return ParseLoad(in);
  if (in.Accept("DUMP")) return ParseDump(in);
  if (in.Accept("CREATE")) return ParseCreate(in);
  if (in.Accept("ALTER")) return ParseAlterTable(in);
  if (in.Accept("DROP")) return ParseDrop(in);
  if (in.Accept("SHOW")) return ParseShow(in);
  if (in.Accept("DESCRIBE")) return ParseDescribe(in);
  if (in.Accept("RENAME")) return ParseRename(in);
  if (in.Accept("REBUILD")) return ParseRebuild(in);
  if (in.Accept("COMPACT")) return ParseCompact(in);
  if (in.Accept("EXISTS TABLE")) return ExistsTable{TableName(in)};
  if (in.Accept("USE")) return Use{NamespaceName(in)};
  if (in.Accept("GET LISTING")) return GetListing{};
  if (in.Accept("PAUSE")) return Pause{in.Decimal("PAUSE", kMaxPauseSeconds)};
  if (in.Accept("SHUTDOWN")) return Shutdown{};
  in.Expected("a statement (`help` lists them)");
}

}  // namespace

ColumnSelector SplitColumn(std::string_view column) {
  const size_t colon = column.find(':');
  if (colon == std::string_view::npos) return {std::string(column)};
  return {std::string(column.substr(0, colon)), std::string(column.substr(colon + 1))};
}

ColumnPattern ParseColumnPattern(Scanner& in) {
  using Kind = TextMatch::Kind;
  auto [family, qualifier] = SplitColumn(in.Name("a column"));
  if (qualifier) return {std::move(family), {Kind::kEqual, *std::move(qualifier)}};
  if (!in.Accept(":") || in.Accept("*")) return {std::move(family), {}};
  if (in.Accept("^")) return {std::move(family), {Kind::kPrefix, in.Qualifier()}};
  if (in.Peek("/")) return {std::move(family), {Kind::kRegexp, in.Regexp()}};
  return {std::move(family), {Kind::kEqual, in.Qualifier()}};
}

bool AcceptFormatOption(Scanner& in, TextFormat& format) {
  if (in.Accept("NO_ESCAPE") || in.Accept("NOESCAPE")) {
    format.escaped = false;
    return true;
  }
  if (!in.Accept("FS")) return false;
  in.Accept("=");
  const Scanner start = in;
  std::string separator = in.String("a field separator");
  if (separator == "\\t") separator = "\t";
  if (separator.size() != 1 || separator == "\n" || separator == "\r" || separator[0] == '\0') {
    start.Reject("FS must be one byte, and not a line ending");
  }
  format.separator = separator[0];
  return true;
}

Statement Parse(std::string_view text, TextPosition origin, Zone zone) {
  Scanner in(text, origin, zone);
  Statement statement = ParseStatement(in);
  in.Accept(";");
  if (!in.AtEnd()) in.Expected("the end of the statement");
  return statement;
}

}  // namespace colonnade::hql
