#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "sql/parse/grammar.h"
#include "sql/parse/statement_error.h"

namespace colonnade::grammar {
namespace {

constexpr auto kPlainTypes = std::to_array<std::pair<std::string_view, TypeId>>({
    {"string", TypeId::kString},
    {"int", TypeId::kInt},
    {"integer", TypeId::kInt},
    {"bigint", TypeId::kBigInt},
    {"smallint", TypeId::kSmallInt},
    {"tinyint", TypeId::kTinyInt},
    {"double", TypeId::kDouble},
    {"float", TypeId::kFloat},
    {"real", TypeId::kFloat},
    {"boolean", TypeId::kBoolean},
    {"binary", TypeId::kBinary},
    {"date", TypeId::kDate},
    {"timestamp", TypeId::kTimestamp},
});

int ParseSize(TokenCursor& in, std::string_view what) {
  return static_cast<int>(
      std::min<uint64_t>(in.ExpectCount(what), std::numeric_limits<int>::max()));
}

Type ParseDecimalSizes(TokenCursor& in) {
  if (!in.Accept("(")) return Type::Decimal(10, 0);
  const int precision = ParseSize(in, "a precision");
  const int scale = in.Accept(",") ? ParseSize(in, "a scale") : 0;
  in.Expect(")");
  return Type::Decimal(precision, scale);
}

int ParseLength(TokenCursor& in) {
  if (!in.Accept("(")) in.FailExpected("a length, as in VARCHAR(20)");
  const int length = ParseSize(in, "a length");
  in.Expect(")");
  return length;
}

}  // namespace

std::optional<Type> FindPlainType(std::string_view name) {
  for (const auto& [known, id] : kPlainTypes) {
    if (SameName(name, known)) return id;
  }
  return std::nullopt;
}

Type ParseType(TokenCursor& in) {
  const size_t offset = in.offset();
  in.Refuse({"timestamp", "with"}, "TIMESTAMP WITH LOCAL TIME ZONE");
  if (in.IsAny({"array", "map", "struct", "uniontype", "interval", "timestamplocaltz"})) {
    FailUnsupported(offset, "The type " + UpperName(in.token().text));
  }
  if (in.AcceptPhrase({"double", "precision"})) return TypeId::kDouble;
  if (const std::optional<Type> plain = FindPlainType(in.token().text)) {
    in.Take();
    return *plain;
  }
  return At(offset, [&] {
    if (in.AcceptAny({"decimal", "dec", "numeric"})) return ParseDecimalSizes(in);
    if (in.Accept("varchar")) return Type::Varchar(ParseLength(in));
    if (in.Accept("char")) return Type::Char(ParseLength(in));
    if (!in.Is(Token::Kind::kWord)) in.FailExpected("a type");
    std::vector<std::string> known = {"decimal", "varchar", "char"};
    for (const auto& plain : kPlainTypes) known.emplace_back(plain.first);
    const std::string name = in.ExpectAnyName("a type").text;
    Fail(ErrorCode::kInvalid, "Unknown type '{}'{}", name, DidYouMean(name, known));
  });
}

}  // namespace colonnade::grammar
