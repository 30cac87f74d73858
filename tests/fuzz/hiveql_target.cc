// HiveQL: the splitter of scripts, the parser, and the names of types.

#include <algorithm>

#include "fuzz/target.h"
#include "sql/parse/literals.h"
#include "sql/parse/parser.h"
#include "sql/parse/splitter.h"
#include "sql/parse/statement_error.h"
#include "types/type_parser.h"

namespace colonnade::fuzz {
namespace {

std::vector<ScriptStatement> SplitSql(std::string_view script, size_t piece_bytes) {
  StatementSplitter splitter;
  for (size_t at = 0; at < script.size(); at += piece_bytes) {
    splitter.Feed(script.substr(at, piece_bytes));
  }
  splitter.Finish();
  std::vector<ScriptStatement> statements;
  while (auto statement = splitter.Next()) statements.push_back(*std::move(statement));
  return statements;
}

void ParseSql(std::string_view text) {
  // The last word serves as the first parameter too.
  std::vector<Parameter> parameters;
  if (text.find('?') != std::string_view::npos) {
    const std::string word(text.substr(text.rfind(' ') + 1));
    parameters.push_back(text.size() % 2 == 0 ? Parameter(word) : DecimalText{word});
  }
  try {
    ParseUnbound(text, parameters);
  } catch (const StatementError& error) {
    Require(error.offset() <= text.size(), "an error lies within its statement");
  }
}

void CheckTypeName(std::string_view text) {
  Type type;
  if (!Accepts([&] { type = ParseTypeName(text); })) return;
  Require(ParseTypeName(type.ToString()) == type, "a type reads back as it prints");
}

void RunHiveQl(std::string_view input) {
  const std::vector<ScriptStatement> statements = SplitSql(input, input.size());
  const auto alike = [](const ScriptStatement& a, const ScriptStatement& b) {
    return a.text == b.text && a.origin == b.origin;
  };
  Require(std::ranges::equal(statements, SplitSql(input, 7), alike),
          "a script splits alike, however it arrives");
  // The API takes a statement that no splitter has seen.
  if (statements.size() != 1 || statements.front().text != input) ParseSql(input);
  for (const ScriptStatement& statement : statements) ParseSql(ExactCopy(statement.text).view());
  if (input.find('<') != std::string_view::npos) CheckTypeName(input);
  const std::string_view start = input.substr(0, 40);
  Require(ParseExpression(QuoteString(start)).value == Value(std::string(start)),
          "a quoted string reads back");
}

}  // namespace

const Target kHiveQl = {"hiveql", RunHiveQl};

}  // namespace colonnade::fuzz
