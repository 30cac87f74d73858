// The HBase shell's language: the lexer, the parser and variables.

#include "fuzz/target.h"
#include "hbase_rules/names.h"
#include "hbase_shell/parser.h"

namespace colonnade::fuzz {
namespace {

void CheckArgument(const hbase::Argument& argument) {
  Require(argument.keys.size() == (argument.is_hash() ? argument.items.size() : 0),
          "only a hash has keys, and one for each value");
  for (const hbase::Argument& item : argument.items) CheckArgument(item);
}

void ParseShellCommand(std::span<const hbase::Token> tokens, hbase::Variables& variables) {
  Require(tokens.size() > 1 && tokens.back().kind == hbase::Token::Kind::kEnd,
          "a command has tokens, and then its end");
  const hbase::Command command = hbase::ParseCommand(tokens, variables);
  for (const hbase::Argument& argument : command.arguments) CheckArgument(argument);
  Require(!command.name.empty() || command.arguments.size() == 1, "a value is one argument");
  if (command.variable.empty()) return;
  variables.Set(command.variable, command.name.empty()
                                      ? command.arguments.front()
                                      : hbase::Argument{hbase::Argument::Kind::kTable, "t"});
}

// What the shell prints of a key can be typed again, in double quotes.
void CheckPrintedBytes(std::string_view bytes) {
  if (bytes.find_first_of("\"#") != std::string_view::npos) return;
  hbase::Lexer lexer;
  lexer.Feed('"' + hbase::Printable(bytes) + "\"\n");
  Require(lexer.Next().value().front().text == bytes, "printed bytes read back");
}

void RunShell(std::string_view input) {
  hbase::Lexer lexer;
  for (const std::string& line : LinesOf(input)) lexer.Feed(ExactCopy(line).view());
  lexer.Finish();
  hbase::Variables variables;
  while (const auto tokens = lexer.Next()) Accepts([&] { ParseShellCommand(*tokens, variables); });
  CheckPrintedBytes(input.substr(0, 20));
}

}  // namespace

const Target kShell = {"shell", RunShell};

}  // namespace colonnade::fuzz
