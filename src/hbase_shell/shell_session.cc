#include "hbase_shell/shell_session.h"

#include <algorithm>
#include <chrono>

#include "absl/strings/str_join.h"
#include "base/error.h"
#include "hbase_shell/command_table.h"

namespace colonnade::hbase {
namespace {

// As Ruby shows a value.
std::string Inspect(const Argument& value) {
  if (value.kind == Argument::Kind::kTable) return "Hbase::Table - " + Printable(value.text);
  if (value.kind != Argument::Kind::kArray) return Printable(value.text);
  const auto quote = [](std::string* out, const Argument& item) {
    *out += fmt::format("\"{}\"", Printable(item.text));
  };
  return "[" + absl::StrJoin(value.items, ", ", quote) + "]";
}

}  // namespace

bool ShellSession::Run(std::span<const Token> tokens, const Console& console,
                       const CancelToken& cancel) try {
  if (tokens.empty() || tokens.back().kind != Token::Kind::kEnd) {
    Fail(ErrorCode::kInvalid, "The command has no end");
  }
  const Command command = ParseCommand(tokens, variables_);
  if (command.name == "exit" || command.name == "quit") {
    if (command.arguments.empty() || command.arguments.front().text == "0") return false;
    Fail(ErrorCode::kInvalid, "Exit with status {}", command.arguments.front().text);
  }
  Output out(console);
  const Argument value = command.name.empty()
                             ? command.arguments.front()
                             : Execute(command, tokens.front().position.line, out, cancel);
  if (!command.variable.empty()) variables_.Set(command.variable, value);
  if (settings_.at_prompt && value.kind != Argument::Kind::kNil && !value.is_hash()) {
    out.Line("=> " + Inspect(value));
  }
  out.Flush();
  return true;
} catch (const Error& error) {
  // Inside a string they are valid text, so they show only as some other error.
  if (std::ranges::none_of(tokens, &Token::HasTypographicQuote)) throw;
  Fail(error.code(),
       "{}\nThe command has typographic quotes (‘ ’ “ ”), as web pages and word processors "
       "write them. Type ' or \" instead.",
       error.what());
}

Argument ShellSession::Execute(const Command& command, uint64_t line, Output& out,
                               const CancelToken& cancel) try {
  const auto start = std::chrono::steady_clock::now();
  Argument value{.kind = Argument::Kind::kNil};
  RunCommand(command.name, {command.arguments, warehouse_, access_, settings_, out, cancel, value});
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  out.Line(fmt::format("Took {:.4f} seconds", time.count()));
  return value;
} catch (const Error& error) {
  if (error.code() == ErrorCode::kCancelled) throw;
  const bool is_known = std::ranges::count(CommandNames(), command.name) > 0;
  Fail(error.code(), "{}\n{}For usage try 'help{}'", error.what(),
       settings_.at_prompt ? "" : fmt::format("At line {}. ", line),
       is_known ? fmt::format(" \"{}\"", command.name) : "");
}

}  // namespace colonnade::hbase
