#include "sql/parse/grammar.h"
#include "sql/parse/statement_error.h"
#include "types/type_parser.h"

namespace colonnade::grammar {
namespace {

class StatementTypeTokens final : public TypeTokens {
 public:
  explicit StatementTypeTokens(TokenCursor& in) : in_(in) {}

  std::string_view Peek() const override { return in_.token().text; }
  void Skip() override { in_.Take(); }
  [[noreturn]] void Reject(std::string_view wanted,
                           std::span<const std::string> known) const override {
    if (known.empty() || !in_.Is(Token::Kind::kWord)) in_.FailExpected(wanted);
    const std::string name = LowerName(Peek());
    FailAt(in_.offset(), ErrorCode::kInvalid, "Unknown type '{:.80}'{}", name,
           DidYouMean(name, std::vector<std::string>(known.begin(), known.end())));
  }

 private:
  TokenCursor& in_;
};

}  // namespace

std::optional<Type> FindPlainType(std::string_view name) { return colonnade::FindPlainType(name); }

Type ParseType(TokenCursor& in) {
  StatementTypeTokens tokens(in);
  return At(in.offset(), [&] { return colonnade::ParseType(tokens); });
}

}  // namespace colonnade::grammar
