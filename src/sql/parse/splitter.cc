#include "sql/parse/splitter.h"

#include <utility>

#include "sql/parse/script_limits.h"

namespace colonnade {

void StatementSplitter::Feed(std::string_view text) {
  for (const char byte : text) {
    Step(byte);
    position_.Advance(byte);
  }
  CheckStatementBytes(current_.text.size());
}

void StatementSplitter::Finish() {
  if (state_ == State::kAfterDash || state_ == State::kAfterSlash) KeepHeldByte();
  const bool in_comment = state_ == State::kBlockComment || state_ == State::kBlockCommentAfterStar;
  // Handed on so that the parser reports it, since it may have swallowed statements.
  if (in_comment && current_.text.empty()) current_ = {"/*", held_position_};
  state_ = State::kCode;
  EndStatement();
}

std::optional<ScriptStatement> StatementSplitter::Next() {
  if (ready_.empty()) return std::nullopt;
  ScriptStatement statement = std::move(ready_.front());
  ready_.pop_front();
  return statement;
}

void StatementSplitter::Step(char byte) {
  switch (state_) {
    case State::kCode:
      StepInCode(byte);
      return;
    case State::kAfterDash:
    case State::kAfterSlash:
      if (byte != (state_ == State::kAfterDash ? '-' : '*')) {
        KeepHeldByte();
        state_ = State::kCode;
        StepInCode(byte);
        return;
      }
      if (!current_.text.empty()) KeepHeldByte();
      state_ = byte == '-' ? State::kLineComment : State::kBlockComment;
      break;
    case State::kLineComment:
      if (byte == '\n') state_ = State::kCode;
      break;
    case State::kBlockComment:
      if (byte == '*') state_ = State::kBlockCommentAfterStar;
      break;
    case State::kBlockCommentAfterStar:
      if (byte != '*') state_ = byte == '/' ? State::kCode : State::kBlockComment;
      break;
    case State::kQuoted:
      if (byte == quote_) state_ = State::kCode;
      if (byte == '\\' && quote_ != '`') state_ = State::kQuotedAfterBackslash;
      break;
    case State::kQuotedAfterBackslash:
      state_ = State::kQuoted;
      break;
  }
  if (!current_.text.empty()) current_.text += byte;
}

void StatementSplitter::StepInCode(char byte) {
  switch (byte) {
    case ';':
      EndStatement();
      return;
    case '-':
    case '/':
      state_ = byte == '-' ? State::kAfterDash : State::kAfterSlash;
      held_position_ = position_;
      return;
    case '\'':
    case '"':
    case '`':
      state_ = State::kQuoted;
      quote_ = byte;
      break;
    case ' ':
    case '\t':
    case '\r':
    case '\n':
      if (current_.text.empty()) return;
      break;
    default:
      break;
  }
  Keep(byte, position_);
}

void StatementSplitter::Keep(char byte, TextPosition position) {
  if (current_.text.empty()) current_.origin = position;
  current_.text += byte;
}

void StatementSplitter::KeepHeldByte() {
  Keep(state_ == State::kAfterDash ? '-' : '/', held_position_);
}

void StatementSplitter::EndStatement() {
  if (!current_.text.empty()) ready_.push_back(std::exchange(current_, {}));
  CheckWaitingStatements(ready_.size());
}

}  // namespace colonnade
