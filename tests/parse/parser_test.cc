#include "sql/parse/parser.h"

#include <gmock/gmock.h>

#include <random>

#include "sql/parse/literals.h"
#include "sql/parse/statement_error.h"
#include "types/text.h"

namespace colonnade {
namespace {

using testing::HasSubstr;

ast::Expr ParseExpr(const std::string& expr) {
  const std::string text = "SELECT " + expr;
  const ast::Statement statement = ParseStatement(text);
  return std::get<ast::Select>(std::get<ast::Query>(statement.body).body).items.at(0).expr;
}

std::string Tree(const ast::Expr& expr) {
  if (expr.kind == ast::Expr::Kind::kLiteral) {
    const Vector value = Vector::Repeat(expr.type, expr.value, 1);
    std::string text = value.IsNull(0) ? "NULL" : "";
    if (!value.IsNull(0)) AppendDisplayText(text, value, 0);
    return text + ":" + expr.type.ToString();
  }
  if (expr.args.empty()) return expr.name;
  std::string text = "(" + expr.name;
  for (const ast::Expr& arg : expr.args) text += " " + Tree(arg);
  return text + ")";
}

std::string Failure(const std::string& text) {
  try {
    ParseStatement(text);
  } catch (const StatementError& error) {
    return fmt::format("{}: {}", error.offset(), error.what());
  }
  return "no error";
}

std::string Repeat(std::string_view text, size_t times) {
  std::string result;
  for (size_t i = 0; i < times; ++i) result += text;
  return result;
}

TEST(Parser, GivesLiteralsHivesTypes) {
  for (const auto& [text, expected] : std::vector<std::pair<std::string, std::string>>{
           {"2147483647", "2147483647:int"},
           {"2147483648", "2147483648:bigint"},
           {"9223372036854775807", "9223372036854775807:bigint"},
           {"9223372036854775808", "9223372036854775808:decimal(19,0)"},
           {"1" + Repeat("0", 38), "1.0E38:double"},
           {"1y", "1:tinyint"},
           {"1S", "1:smallint"},
           {"1L", "1:bigint"},
           {"1D", "1.0:double"},
           {"1e3", "1000.0:double"},
           {"123.0", "123:decimal(3,0)"},
           {"0.050", "0.05:decimal(2,2)"},
           {".5", "0.5:decimal(1,1)"},
           {"0.0", "0:decimal(1,0)"},
           {"1.2500000000000000000000", "1.25:decimal(3,2)"},
           {"12e-1BD", "1.2:decimal(2,1)"},
           {"1E+2BD", "100:decimal(3,0)"},
           {"1E99BD", "NULL:decimal(1,0)"},
           {"date '2024-02-29'", "2024-02-29:date"},
           {"'face' \"book\"''", "facebook:string"},
           {R"('a\tb\001\u00e9\ud83d\ude00\d\%\\\'')", "a\tb\001é😀d\\%\\':string"},
       }) {
    EXPECT_EQ(Tree(ParseExpr(text)), expected);
  }
}

TEST(Parser, FollowsHivesPrecedence) {
  for (const auto& [text, expected] : std::vector<std::pair<std::string, std::string>>{
           {"a or b and not c = d or e", "(or a (and b (not (= c d))) e)"},
           {"a - b - c * -d ^ e", "(- (- a b) (* c (^ (negative d) e)))"},
           {"a | b & c || d + e", "(| a (& b (concat c (+ d e))))"},
           {"-a[b].c", "(negative (field_of (index a b) c:string))"},
           {"a + 1 days", "(+ a (internal_interval 1:int day:string))"},
           {"interval (a) year to month", "(internal_interval a year to month:string)"},
           {"floor(a to week)", "(floor_week a)"},
           {"a >= all (select 1)", "(not (< a))"},
           {"_UTF-8 0xC3A9", "é:string"},
           {"a + b is not null", "(isnotnull (+ a b))"},
           {"a not between b and c and d", "(and (not (between a b c)) d)"},
           {"a < b == c not in (d)", "(= (< a b) (not (in c d)))"},
           {"a is distinct from b", "(not (<=> a b))"},
           {"((select 1) + a)", "(+ scalar a)"},
           {"a in ((select 1) union (select 2))", "(in a)"},
           {"/*+ MAPJOIN(t) */ Date -- note\n + `a``B` + 2nd", "(+ (+ date a`b) 2nd)"},
           {"trim(leading a from b)", "(ltrim b a)"},
       }) {
    EXPECT_EQ(Tree(ParseExpr(text)), expected);
  }
}

TEST(Parser, QuotedStringsReadBackExactly) {
  std::mt19937 random(1);
  for (int i = 0; i < 500; ++i) {
    std::string bytes(random() % 12, ' ');
    for (char& c : bytes)
      c = random() % 2 ? static_cast<char>(random()) : "\\'%_0u${"[random() % 8];
    EXPECT_EQ(std::get<std::string>(ParseExpr(QuoteString(bytes)).value), bytes);
  }
}

TEST(Parser, SaysWhatIsWrongAndWhere) {
  for (const auto& [text, expected] : std::vector<std::pair<std::string, std::string>>{
           {"SELEC 1", "0: Unknown statement 'SELEC'. Did you mean 'SELECT'?"},
           {"SELECT a, FROM t", "10: Expected an expression, but found 'FROM'"},
           {"SELECT (1  ", "9: Expected ')', but the statement ends here"},
           {"SELECT ‘a’", "7: ‘ is a typographic quote"},
           {"SELECT 'a", "7: This string has no closing '"},
           {"SELECT 128Y", "7: 128Y is not a valid tinyint"},
           {"SELECT 1; SELECT 2", "10: Expected the end of the statement"},
           {"CREATE TABLE t (from int)", "16: Expected a column name, but found the keyword FROM"},
           {"CREATE TABLE t (a strng)", "18: Unknown type 'strng'. Did you mean 'string'?"},
           {"VALUES (1, 2), (3)", "15: The first row has 2 values, but this one has 1"},
       }) {
    EXPECT_THAT(Failure(text), testing::StartsWith(expected));
  }
}

TEST(Parser, RefusesByNameWhatItLacks) {
  for (const auto& [text, feature] : std::vector<std::pair<std::string, std::string>>{
           {"SELECT * FROM t NATURAL JOIN u", "NATURAL JOIN"},
           {"SELECT TRANSFORM (a) USING 'cat' FROM t", "TRANSFORM"},
           {"SELECT * FROM t TABLESAMPLE (1 PERCENT)", "TABLESAMPLE other than (n ROWS)"},
           {"SELECT * FROM noop(ON t PARTITION BY a)", "A partitioned table function"},
           {"SELECT * FROM t, LATERAL (SELECT a)", "A LATERAL subquery"},
           {"SELECT 0x1F", "A hexadecimal literal"},
       }) {
    EXPECT_THAT(Failure(text), HasSubstr(feature + " is not supported yet"));
  }
}

TEST(Parser, BoundsDepthButNotLength) {
  constexpr size_t kMany = 20'000;
  for (const std::string& text :
       {"SELECT " + Repeat("(", kMany), "SELECT " + Repeat("- ", kMany),
        "SELECT 1" + Repeat("+1", kMany), Repeat("SELECT * FROM (", kMany),
        "SELECT * FROM " + Repeat("(", kMany), Repeat("WITH a AS (", kMany),
        "SELECT a" + Repeat("[0]", kMany), "SELECT " + Repeat("f() OVER (ORDER BY ", kMany),
        "SELECT 1 GROUP BY " + Repeat("GROUPING SETS (", kMany),
        Repeat("SELECT (", 10) + "SELECT 1" + Repeat(")" + Repeat("+1", 900), 10)}) {
    EXPECT_THAT(Failure(text), HasSubstr("deep")) << text.substr(0, 40);
  }
  EXPECT_EQ(ParseExpr("a" + Repeat(" or a", kMany)).args.size(), kMany + 1);
  const std::string values = "VALUES (1, 'a')" + Repeat(", (-2.5, NULL)", 99'999);
  EXPECT_EQ(std::get<ast::Values>(std::get<ast::Query>(ParseStatement(values).body).body).rows(),
            100'000);
}

TEST(Parser, FailsCleanlyOnEveryPrefix) {
  const std::string text =
      "WITH w (x) AS (SELECT 1.5e3) FROM db.t a LEFT SEMI JOIN (VALUES ('\\u0041', -1)) v (p, q) "
      "USING (p) INSERT OVERWRITE TABLE u PARTITION (d = 'x', h) SELECT CASE WHEN `a` IN (SELECT "
      "x FROM w) THEN cast(b AS decimal(5, 2)) END /* c */ GROUP BY a SORT BY 1 DESC LIMIT 1, 2";
  EXPECT_EQ(Failure(text), "no error");
  for (size_t size = 0; size < text.size(); ++size) {
    EXPECT_NO_THROW(Failure(text.substr(0, size)));
  }
}

}  // namespace
}  // namespace colonnade
