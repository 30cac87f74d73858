#include "hbase_shell/parser.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "base/error.h"

namespace colonnade::hbase {
namespace {

using Kind = Token::Kind;

constexpr int kMaxNesting = 32;

class Parser {
 public:
  explicit Parser(std::span<const Token> tokens) : tokens_(tokens) {}

  Command Parse() {
    if (const auto bad = std::ranges::find(tokens_, Kind::kError, &Token::kind);
        bad != tokens_.end()) {
      FailAt(*bad, ErrorCode::kInvalid, bad->text);
    }
    if (Peek().kind != Kind::kWord) FailExpected("a command");
    Command command{.name = Take().text};
    if (Is("=") || Is(".")) {
      FailAt(Peek(), ErrorCode::kUnsupported,
             "Ruby variables and methods are not supported. Name the table, as in scan 't'");
    }
    if (Accept("(")) {
      command.arguments = ParseList(")", 0);
    } else if (Peek().kind != Kind::kEnd) {
      command.arguments = ParseList("", 0);
    }
    if (Peek().kind != Kind::kEnd) FailExpected("the end of the command");
    return command;
  }

 private:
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
    const bool is_constant =
        token.kind == Kind::kWord && (token.text == "true" || token.text == "false" ||
                                      std::ranges::none_of(token.text, absl::ascii_islower));
    if (token.kind != Kind::kString && token.kind != Kind::kNumber && !is_constant) {
      FailExpected("a value, such as 'text' or 1");
    }
    return {.text = Take().text};
  }

  const Token& Peek() const { return tokens_[next_]; }
  const Token& Take() { return tokens_[next_++]; }
  bool Is(std::string_view text) const {
    return Peek().kind == Kind::kPunctuation && Peek().text == text;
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
  size_t next_ = 0;
};

}  // namespace

Command ParseCommand(std::span<const Token> tokens) { return Parser(tokens).Parse(); }

}  // namespace colonnade::hbase
