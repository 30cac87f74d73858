#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/session.h"
#include "sql/parse/ast.h"
#include "sql/parse/lexer.h"

namespace colonnade {

// The parser's place in a statement. Copying one is cheap, and is the way to look ahead.
// Keywords are given in lower case.
class TokenCursor {
 public:
  using Words = std::initializer_list<std::string_view>;

  static constexpr size_t kMaxNesting = 500;

  // Holds one level of nesting, so that no statement can exhaust the stack.
  class Nesting {
   public:
    explicit Nesting(TokenCursor& cursor);
    ~Nesting() { --cursor_.depth_; }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;

   private:
    TokenCursor& cursor_;
  };

  // Throws kLimit once the tree of the tokens taken would fill `memory_bytes`.
  explicit TokenCursor(std::string_view text, std::span<const Parameter> parameters = {},
                       size_t memory_bytes = SIZE_MAX)
      : text_(text), parameters_(parameters), token_(Lex(text, 0)), memory_bytes_(memory_bytes) {}

  // From now on, a `?` for which there is no parameter is NULL, or else 0 or the empty string.
  void AllowUnbound() { allows_unbound_ = true; }

  const Token& token() const { return token_; }
  size_t offset() const { return token_.offset; }
  Token Peek() const { return Lex(text_, token_.end()); }
  // Returns the current token and moves past it.
  Token Take() {
    AddToTree(bytes_per_token);
    const Token taken = token_;
    token_ = Peek();
    return taken;
  }
  // For a node that is much larger than its tokens suggest.
  void AddToTree(size_t bytes) {
    tree_bytes_ += bytes;
    if (tree_bytes_ > memory_bytes_) FailTooLarge();
  }
  // Returns, unread, all that follows the current token, and moves to the end.
  std::string_view TakeRawRest();

  bool Is(Token::Kind kind) const { return token_.kind == kind; }
  bool Is(std::string_view word) const { return token_.Is(word); }
  bool IsAny(Words words) const;
  // Whether the next tokens are these.
  bool IsPhrase(Words words) const;
  // Whether the token can be a name: a word that is not reserved, or anything in backticks.
  bool IsName() const;

  bool Accept(std::string_view word) {
    if (!Is(word)) return false;
    Take();
    return true;
  }
  bool AcceptAny(Words words);
  bool AcceptPhrase(Words words);
  void Expect(std::string_view word);

  // `what` describes the thing for the error, as "a table name" does.
  ast::Name ExpectName(std::string_view what);
  // A word in a place where even a reserved one can only be a name.
  ast::Name ExpectAnyName(std::string_view what);
  ast::TableName ExpectTableName();
  // (a, b)
  std::vector<ast::Name> ExpectColumnNames();
  // [AS] name. Its text is empty if there is none.
  ast::Name AcceptAlias();
  // Reads a `?` as a literal.
  ast::Expr TakeParameter();
  size_t parameters_taken() const { return parameters_taken_; }
  // These two take a `?` too. Adjacent strings are joined.
  std::string ExpectString(std::string_view what);
  uint64_t ExpectCount(std::string_view what);

  [[noreturn]] void FailExpected(std::string_view what) const;
  // Throws kUnsupported for `feature` if the next tokens are `phrase`.
  void Refuse(Words phrase, std::string_view feature) const;

  // The greatest height of an expression in the current subquery.
  uint32_t tallest_expr = 0;
  // How many SELECT lists the cursor is within.
  uint32_t open_select_lists = 0;
  // About what each token adds to the tree.
  static constexpr size_t kUsualBytesPerToken = 256;
  size_t bytes_per_token = kUsualBytesPerToken;

 private:
  [[noreturn]] void FailTooLarge() const;

  std::string_view text_;
  std::span<const Parameter> parameters_;
  size_t parameters_taken_ = 0;
  bool allows_unbound_ = false;
  Token token_;
  size_t depth_ = 0;
  size_t memory_bytes_;
  size_t tree_bytes_ = 0;
};

}  // namespace colonnade
