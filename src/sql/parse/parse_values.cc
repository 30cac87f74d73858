#include <optional>

#include "sql/parse/grammar.h"
#include "sql/parse/literals.h"
#include "sql/parse/statement_error.h"

namespace colonnade::grammar {
namespace {

using Cell = ast::Values::Cell;

// A plain cell and its comma are two tokens, and the list of cells may have as much room to spare.
constexpr size_t kBytesPerPlainToken = sizeof(Cell);

// Reads a NULL, a string or a plain number, whatever follows it.
std::optional<Cell> ReadPlainLiteral(TokenCursor& in, StringHeap& strings) {
  if (in.Is(Token::Kind::kString)) {
    const std::string_view token = in.Take().text;
    std::string_view text = token.substr(1, token.size() - 2);
    if (text.find('\\') != std::string_view::npos) {
      std::string unescaped;
      AppendUnescaped(unescaped, token);
      text = strings.Add(unescaped);
    }
    return Cell{.kind = Cell::Kind::kString, .text = text};
  }
  if (in.Accept("null")) return Cell{};
  if (in.Accept("default")) return Cell{.kind = Cell::Kind::kDefault};
  const bool negative = in.Accept("-");
  if (!in.Is(Token::Kind::kNumber)) return std::nullopt;
  std::optional<Cell> cell = ReadPlainNumber(in.Take().text);
  if (cell && negative) cell->number = -cell->number;
  return cell;
}

Cell ParseCell(TokenCursor& in, ast::Values& values) {
  const TokenCursor start = in;
  const std::optional<Cell> plain = ReadPlainLiteral(in, values.strings);
  if (plain && (in.Is(",") || in.Is(")"))) return *plain;
  in = start;
  in.bytes_per_token = TokenCursor::kUsualBytesPerToken;
  values.exprs.push_back(ParseExpr(in));
  in.bytes_per_token = kBytesPerPlainToken;
  return {.kind = Cell::Kind::kExpr, .number = static_cast<int64_t>(values.exprs.size() - 1)};
}

}  // namespace

ast::Values ParseValues(TokenCursor& in) {
  ast::Values values{.offset = in.offset()};
  in.Expect("values");
  in.bytes_per_token = kBytesPerPlainToken;
  do {
    const size_t offset = in.offset();
    const size_t cells_before = values.cells.size();
    in.Expect("(");
    do {
      values.cells.push_back(ParseCell(in, values));
      if (cells_before == 0) values.names.push_back(in.AcceptAlias());
    } while (in.Accept(","));
    if (!in.Accept(")")) in.FailExpected("',' or ')'");
    if (const size_t count = values.cells.size() - cells_before; count != values.names.size()) {
      FailAt(offset, ErrorCode::kInvalid, "The first row has {} values, but this one has {}",
             values.names.size(), count);
    }
  } while (in.Accept(","));
  in.bytes_per_token = TokenCursor::kUsualBytesPerToken;
  return values;
}

}  // namespace colonnade::grammar
