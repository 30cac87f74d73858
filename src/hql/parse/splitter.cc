#include "hql/parse/splitter.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "base/error.h"
#include "sql/parse/script_limits.h"

namespace colonnade::hql {
namespace {

using Kind = ScriptItem::Kind;

constexpr size_t kMaxHqlBytes = size_t{128} << 20;

struct Spelling {
  std::string_view word;
  Kind kind;
};

constexpr std::array<Spelling, 15> kCommands = {{
    {"help", Kind::kHelp},
    {"?", Kind::kHelp},
    {"\\h", Kind::kHelp},
    {"\\?", Kind::kHelp},
    {"clear", Kind::kClear},
    {"\\c", Kind::kClear},
    {"print", Kind::kPrint},
    {"\\p", Kind::kPrint},
    {"quit", Kind::kQuit},
    {"exit", Kind::kQuit},
    {"\\q", Kind::kQuit},
    {"source", Kind::kSource},
    {".", Kind::kSource},
    {"system", Kind::kSystem},
    {"\\!", Kind::kSystem},
}};

bool BeginsWithCommand(std::string_view text, std::string_view word) {
  if (!absl::StartsWithIgnoreCase(text, word)) return false;
  text.remove_prefix(word.size());
  return text.empty() || text.front() == ';' || absl::ascii_isspace(text.front()) || word == "\\!";
}

}  // namespace

void Splitter::Feed(std::string_view text) {
  for (rest_ = text; !rest_.empty();) {
    const char byte = rest_.front();
    if (closer_ != 0) {
      if (byte == closer_ && !escaped_) closer_ = 0;
      escaped_ = byte == '\\' && !escaped_;
      Take();
      continue;
    }
    if (statement_.empty() && (absl::ascii_isspace(byte) || byte == ';')) {
      Skip(1);
      continue;
    }
    if ((statement_.empty() || position_.column == 1 || byte == '\\') && TakeCommand()) continue;
    if (byte == '#') {
      Skip(RestOfLine().size());
    } else if (byte == ';') {
      Skip(1);
      ready_.push_back(TakeStatement());
      CheckWaitingStatements(ready_.size());
    } else {
      const bool opens_regexp = byte == '/' && (last_mark_ == ':' || last_mark_ == '~');
      if (byte == '\'' || byte == '"' || opens_regexp) closer_ = byte;
      if (byte == '(') ++open_parentheses_;
      if (byte == ')') --open_parentheses_;
      Take();
    }
  }
}

void Splitter::Finish() {
  if (unfinished()) ready_.push_back(TakeStatement());
}

std::optional<ScriptItem> Splitter::Next() {
  if (ready_.empty()) return std::nullopt;
  ScriptItem item = std::move(ready_.front());
  ready_.pop_front();
  return item;
}

std::string_view Splitter::RestOfLine() const { return rest_.substr(0, rest_.find('\n')); }

void Splitter::Skip(size_t bytes) {
  for (const char byte : rest_.substr(0, bytes)) position_.Advance(byte);
  rest_.remove_prefix(bytes);
}

void Splitter::Take() {
  if (statement_.empty()) origin_ = position_;
  if (statement_.size() == kMaxHqlBytes) {
    Fail(ErrorCode::kLimit, "line {}: the statement is longer than the limit of {} MiB",
         TakeStatement().origin.line, kMaxHqlBytes >> 20);
  }
  const char byte = rest_.front();
  statement_ += byte;
  if (!absl::ascii_isspace(byte)) last_mark_ = byte;
  Skip(1);
}

bool Splitter::TakeCommand() {
  const size_t indent = std::min(rest_.find_first_not_of(" \t"), rest_.size());
  const auto* command = std::ranges::find_if(kCommands, [&](const Spelling& spelling) {
    return BeginsWithCommand(rest_.substr(indent), spelling.word);
  });
  if (command == kCommands.end()) return false;

  const std::string_view line =
      rest_.substr(0, rest_.find_first_of(command->kind == Kind::kSystem ? "\n" : "\n;"));
  std::string_view argument = line.substr(indent + command->word.size());
  argument = absl::StripSuffix(absl::StripAsciiWhitespace(argument), ";");
  // Inside a statement the same words may be names.
  if (unfinished() && !command->word.starts_with('\\')) {
    const bool acts_on_statement = command->kind == Kind::kClear || command->kind == Kind::kPrint ||
                                   command->kind == Kind::kQuit;
    const bool is_alone = argument.empty() && !rest_.substr(line.size()).starts_with(';');
    if (!acts_on_statement || !is_alone || open_parentheses_ > 0) return false;
  }

  ScriptItem item{command->kind, std::string(argument), position_};
  Skip(line.size());
  if (item.kind == Kind::kPrint) item.text = absl::StripAsciiWhitespace(statement_);
  if (item.kind == Kind::kClear) TakeStatement();
  ready_.push_back(std::move(item));
  CheckWaitingStatements(ready_.size());
  return true;
}

ScriptItem Splitter::TakeStatement() {
  closer_ = 0;
  escaped_ = false;
  last_mark_ = 0;
  open_parentheses_ = 0;
  return {Kind::kStatement, std::exchange(statement_, {}), origin_};
}

}  // namespace colonnade::hql
