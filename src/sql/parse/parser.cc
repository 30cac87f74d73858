#include "sql/parse/parser.h"

#include <array>
#include <utility>

#include "sql/parse/statement_error.h"
#include "sql/parse/statement_grammar.h"

namespace colonnade {
namespace {

using grammar::StatementBody;

StatementBody ParseExplain(TokenCursor& in) {
  in.Accept("extended");
  const bool analyze = in.Accept("analyze");
  const Token first = in.token();
  StatementBody body;
  if (grammar::StartsQueryOrWrite(in)) {
    body = grammar::ParseQueryOrWrite(in);
  } else if (in.Accept("create")) {
    body = grammar::ParseCreate(in);
  } else if (!in.Is(Token::Kind::kWord)) {
    in.FailExpected("a query");
  }
  if (auto* query = std::get_if<ast::Query>(&body)) return ast::Explain{std::move(*query), analyze};
  if (auto* insert = std::get_if<ast::Insert>(&body)) {
    return ast::Explain{std::move(*insert), analyze};
  }
  if (auto* create = std::get_if<ast::CreateTable>(&body); create != nullptr && create->query) {
    return ast::Explain{*std::move(create->query), analyze};
  }
  if (auto* multi = std::get_if<ast::MultiInsert>(&body); multi != nullptr && !analyze) {
    return ast::ExplainWrite{std::move(*multi)};
  }
  if (auto* change = std::get_if<ast::ChangeRows>(&body); change != nullptr && !analyze) {
    return ast::ExplainWrite{std::move(*change)};
  }
  FailUnsupported(first.offset, fmt::format("EXPLAIN {}{:.40}", analyze ? "ANALYZE " : "",
                                            UpperName(first.text)));
}

std::string_view Trimmed(std::string_view text, std::string_view unwanted = " \t\r\n") {
  text.remove_prefix(std::min(text.find_first_not_of(unwanted), text.size()));
  return text.substr(0, text.find_last_not_of(unwanted) + 1);
}

// Names and values are free text, not tokens.
ast::Set ParseSet(TokenCursor& in) {
  const size_t start = in.token().end();
  const std::string_view rest = in.TakeRawRest();
  const std::string_view text = Trimmed(rest, " \t\r\n;");
  const size_t equals = text.find('=');
  ast::Set set{.name = {std::string(Trimmed(text.substr(0, equals))),
                        start + static_cast<size_t>(text.data() - rest.data())}};
  if (equals != std::string_view::npos) set.value = Trimmed(text.substr(equals + 1));
  return set;
}

[[noreturn]] void FailOnUnknownStatement(const TokenCursor& in) {
  if (in.IsAny({"export", "import", "grant", "revoke", "lock", "unlock", "start", "commit",
                "rollback", "dfs", "source", "reload", "prepare", "execute", "abort"})) {
    FailUnsupported(in.offset(), UpperName(in.token().text));
  }
  if (!in.Is(Token::Kind::kWord)) in.FailExpected("a statement");
  const std::array<std::string, 17> known = {
      "SELECT", "INSERT", "UPDATE",   "DELETE",  "MERGE", "CREATE", "ALTER", "DROP",    "LOAD",
      "SHOW",   "FROM",   "DESCRIBE", "EXPLAIN", "USE",   "SET",    "WITH",  "TRUNCATE"};
  const std::string_view word = in.token().text.substr(0, 40);
  FailAt(in.offset(), ErrorCode::kInvalid, "Unknown statement '{}'{}", word,
         DidYouMean(word, known));
}

StatementBody ParseBody(TokenCursor& in) {
  if (grammar::StartsQueryOrWrite(in)) return grammar::ParseQueryOrWrite(in);
  if (in.Accept("create")) return grammar::ParseCreate(in);
  if (in.Accept("drop")) return grammar::ParseDrop(in);
  if (in.Accept("alter")) return grammar::ParseAlter(in);
  if (in.Accept("msck")) return grammar::ParseMsck(in);
  if (in.Accept("load")) return grammar::ParseLoad(in);
  if (in.Accept("truncate")) return grammar::ParseTruncate(in);
  if (in.Accept("show")) return grammar::ParseShow(in);
  if (in.AcceptAny({"describe", "desc"})) return grammar::ParseDescribe(in);
  if (in.Accept("explain")) return ParseExplain(in);
  if (in.Accept("use")) return ast::Use{in.ExpectName("a database name")};
  if (in.Is("set")) return ParseSet(in);
  if (in.Accept("reset")) return ast::Reset{};
  if (in.Is(Token::Kind::kEnd) || in.Is(";")) return ast::Ignored{};
  if (in.Accept("add")) {
    if (!in.IsAny({"jar", "jars", "file", "files", "archive", "archives"})) in.FailExpected("JAR");
  } else if (!in.IsPhrase({"analyze", "table"})) {
    FailOnUnknownStatement(in);
  }
  in.TakeRawRest();
  return ast::Ignored{};
}

std::pair<ast::Statement, size_t> ParseAll(std::string_view text,
                                           std::span<const Parameter> parameters,
                                           size_t memory_bytes, bool allow_unbound) try {
  TokenCursor in(text, parameters, memory_bytes);
  if (allow_unbound) in.AllowUnbound();
  ast::Statement statement{.offset = in.offset(), .body = ParseBody(in)};
  in.Accept(";");
  if (!in.Is(Token::Kind::kEnd)) in.FailExpected("the end of the statement");
  if (in.parameters_taken() < parameters.size()) {
    FailAt(statement.offset, ErrorCode::kInvalid,
           "There are more parameters ({}) than question marks ({})", parameters.size(),
           in.parameters_taken());
  }
  return {std::move(statement), in.parameters_taken()};
} catch (const StatementError& error) {
  if (error.code() != ErrorCode::kInvalid) throw;
  throw StatementError(error.offset(), error.code(), error.what(), StatementError::Fault::kSyntax);
}

}  // namespace

ast::Statement ParseStatement(std::string_view text, std::span<const Parameter> parameters,
                              size_t memory_bytes) {
  return ParseAll(text, parameters, memory_bytes, /*allow_unbound=*/false).first;
}

std::pair<ast::Statement, size_t> ParseUnbound(std::string_view text,
                                               std::span<const Parameter> parameters,
                                               size_t memory_bytes) {
  return ParseAll(text, parameters, memory_bytes, /*allow_unbound=*/true);
}

ast::Expr ParseExpression(std::string_view text) {
  TokenCursor in(text);
  return grammar::ParseExpr(in);
}

}  // namespace colonnade
