#include "hbase_shell/parser.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "base/error.h"
#include "hbase_shell/arguments.h"

namespace colonnade::hbase {
namespace {

using Kind = Token::Kind;

constexpr int kMaxNesting = 32;

bool IsConstant(const Token& token) {
  return token.kind == Kind::kWord && (token.text == "true" || token.text == "false" ||
                                       std::ranges::none_of(token.text, absl::ascii_islower));
}

class Parser {
 public:
  Parser(std::span<const Token> tokens, const Variables& variables)
      : tokens_(tokens), variables_(variables) {}

  Command Parse() {
    if (const auto bad = std::ranges::find(tokens_, Kind::kError, &Token::kind);
        bad != tokens_.end()) {
      FailAt(*bad, ErrorCode::kInvalid, bad->text);
    }
    Command command;
    if (Peek().kind == Kind::kWord && Follows("=")) {
      command.variable = Take().text;
      Take();
    }
    const bool is_variable = FindVariable() != nullptr;
    if ((is_variable && tokens_[next_ + 1].kind == Kind::kEnd) ||
        (!command.variable.empty() && (Peek().kind != Kind::kWord || IsConstant(Peek())))) {
      command.arguments.push_back(ParseValue(0));
    } else {
      ParseCall(command);
    }
    if (Peek().kind != Kind::kEnd) FailExpected("the end of the command");
    return command;
  }

 private:
  void ParseCall(Command& command) {
    if (Peek().kind == Kind::kWord && Follows(".")) {
      const auto* table = FindVariable();
      if (table == nullptr || table->value.kind != Argument::Kind::kTable) {
        FailAt(Peek(), ErrorCode::kUnsupported,
               fmt::format("{0} is no table, and other Ruby methods are not supported. To name a "
                           "table, write {0} = get_table 'name'",
                           Peek().text));
      }
      command.arguments.push_back(table->value);
      next_ += 2;
    }
    if (Peek().kind != Kind::kWord) FailExpected("a command");
    if (IsAmong(Peek().text,
                "begin class def for if import include java_import print puts "
                "require unless until while")) {
      FailAt(Peek(), ErrorCode::kUnsupported,
             fmt::format("Ruby's {} is not supported, only HBase's commands", Peek().text));
    }
    command.name = Take().text;
    if (Peek().kind == Kind::kEnd) return;
    std::ranges::move(ParseList(Accept("(") ? ")" : "", 0), std::back_inserter(command.arguments));
  }

  // Items up to `closer`, or to the end if that is empty. A run of `key => value` is one hash.
  std::vector<Argument> ParseList(std::string_view closer, int depth) {
    std::vector<Argument> items;
    bool in_hash = false;
    while (!Accept(closer)) {
      Argument item = ParseValue(depth);
      if (item.kind == Argument::Kind::kScalar && Accept("=>")) {
        if (!std::exchange(in_hash, true)) items.push_back({.kind = Argument::Kind::kHash});
        items.back().keys.push_back(std::move(item.text));
        items.back().items.push_back(ParseValue(depth));
      } else if (in_hash || closer == "}") {
        FailExpected("=>");
      } else {
        items.push_back(std::move(item));
      }
      if (closer.empty() && Peek().kind == Kind::kEnd) break;
      if (!Is(closer) && !Accept(",")) {
        FailExpected(closer.empty() ? "a comma" : fmt::format("a comma or {}", closer));
      }
    }
    return items;
  }

  Argument ParseValue(int depth) {
    if (depth > kMaxNesting) {
      FailAt(Peek(), ErrorCode::kLimit,
             fmt::format("brackets nest deeper than the limit of {}", kMaxNesting));
    }
    if (Accept("[")) return {.kind = Argument::Kind::kArray, .items = ParseList("]", depth + 1)};
    if (Accept("{")) {
      std::vector<Argument> pairs = ParseList("}", depth + 1);
      return pairs.empty() ? Argument{.kind = Argument::Kind::kHash} : std::move(pairs.front());
    }
    const Token& token = Peek();
    if (token.kind == Kind::kWord && token.text == "nil") {
      Take();
      return {.kind = Argument::Kind::kNil};
    }
    if (const auto* variable = FindVariable()) {
      copied_bytes_ += variable->bytes;
      if (copied_bytes_ > kMaxVariableBytes) {
        FailAt(
            token, ErrorCode::kLimit,
            fmt::format("a command may use at most {} MiB of variables", kMaxVariableBytes >> 20));
      }
      // Otherwise repeating `a = [a]` would nest without bound.
      const Argument& value = variable->value;
      if (depth > 0 && !std::ranges::all_of(
                           value.items, [](const Argument& item) { return item.items.empty(); })) {
        FailAt(token, ErrorCode::kLimit, "a variable with nested brackets cannot go inside others");
      }
      Take();
      return value;
    }
    if (token.kind == Kind::kWord && Follows(".")) {
      FailAt(token, ErrorCode::kUnsupported,
             "Java and Ruby objects are not supported. Write bytes as \"\\x00\\x01\", and a filter "
             "as text");
    }
    if (token.kind != Kind::kString && token.kind != Kind::kNumber && !IsConstant(token)) {
      FailExpected("a value, such as 'text' or 1");
    }
    return {.text = Take().text};
  }

  const Variables::Variable* FindVariable() const {
    return Peek().kind == Kind::kWord ? variables_.Find(Peek().text) : nullptr;
  }

  const Token& Peek() const { return tokens_[next_]; }
  const Token& Take() { return tokens_[next_++]; }
  bool Is(std::string_view text) const {
    return Peek().kind == Kind::kPunctuation && Peek().text == text;
  }
  // The present token must not be the last.
  bool Follows(std::string_view text) const {
    return tokens_[next_ + 1].kind == Kind::kPunctuation && tokens_[next_ + 1].text == text;
  }
  bool Accept(std::string_view text) {
    if (!Is(text)) return false;
    ++next_;
    return true;
  }

  [[noreturn]] void FailExpected(std::string_view what) const {
    const Token& token = Peek();
    const std::string_view found = token.kind == Kind::kEnd      ? "the end of the command"
                                   : token.kind == Kind::kString ? "a string"
                                                                 : std::string_view(token.text);
    FailAt(token, ErrorCode::kInvalid, fmt::format("expected {}, but found {}", what, found));
  }

  [[noreturn]] static void FailAt(const Token& token, ErrorCode code, std::string_view cause) {
    Fail(code, "line {}, column {}: {}", token.position.line, token.position.column, cause);
  }

  std::span<const Token> tokens_;
  const Variables& variables_;
  size_t next_ = 0;
  size_t copied_bytes_ = 0;
};

}  // namespace

Command ParseCommand(std::span<const Token> tokens, const Variables& variables) {
  return Parser(tokens, variables).Parse();
}

}  // namespace colonnade::hbase
