#include "types/type_parser.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"

namespace colonnade {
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
    {"timestamplocaltz", TypeId::kTimestampLocal},
    {"interval_year_month", TypeId::kIntervalYearMonth},
    {"interval_day_time", TypeId::kIntervalDayTime},
});

bool IsNameByte(char c) { return absl::ascii_isalnum(c) || c == '_' || (c & 0x80) != 0; }

class TypeReader {
 public:
  explicit TypeReader(TypeTokens& tokens) : tokens_(tokens) {}

  Type Read(int depth) {
    Type::CheckDepth(depth);
    if (const std::optional<Type> plain = FindPlainType(tokens_.Peek())) {
      tokens_.Skip();
      if (plain->id == TypeId::kDouble) Accept("precision");
      if (plain->id != TypeId::kTimestamp || !Accept("with")) return *plain;
      for (const char* word : {"local", "time", "zone"}) Expect(word);
      return TypeId::kTimestampLocal;
    }
    if (Accept("decimal") || Accept("dec") || Accept("numeric")) return ReadDecimal();
    if (Accept("varchar")) return Type::Varchar(ReadLength());
    if (Accept("char")) return Type::Char(ReadLength());
    if (Accept("array")) return ReadNested(TypeId::kArray, depth);
    if (Accept("map")) return ReadNested(TypeId::kMap, depth);
    if (Accept("struct")) return ReadNested(TypeId::kStruct, depth);
    if (Accept("uniontype")) return ReadNested(TypeId::kUnion, depth);
    if (depth > 0 && Accept("void")) return TypeId::kVoid;
    std::vector<std::string> known = {"decimal", "varchar", "char",     "array",
                                      "map",     "struct",  "uniontype"};
    for (const auto& plain : kPlainTypes) known.emplace_back(plain.first);
    tokens_.Reject("a type", known);
    return {};
  }

 private:
  bool Accept(std::string_view word) {
    if (!absl::EqualsIgnoreCase(tokens_.Peek(), word)) return false;
    tokens_.Skip();
    return true;
  }

  void Expect(std::string_view word) {
    if (!Accept(word)) tokens_.Reject(fmt::format("'{}'", absl::AsciiStrToUpper(word)), {});
  }

  int ReadSize(std::string_view what) {
    int size = 0;
    if (!absl::SimpleAtoi(tokens_.Peek(), &size)) tokens_.Reject(what, {});
    tokens_.Skip();
    return size;
  }

  Type ReadDecimal() {
    if (!Accept("(")) return Type::Decimal(10, 0);
    const int precision = ReadSize("a precision");
    const int scale = Accept(",") ? ReadSize("a scale") : 0;
    Expect(")");
    return Type::Decimal(precision, scale);
  }

  int ReadLength() {
    if (!Accept("(")) tokens_.Reject("a length, as in VARCHAR(20)", {});
    const int length = ReadSize("a length");
    Expect(")");
    return length;
  }

  std::string ReadFieldName() {
    const std::string_view token = tokens_.Peek();
    const bool quoted = token.size() > 2 && token.front() == '`' && token.back() == '`';
    if (!quoted && (token.empty() || !IsNameByte(token.front()))) {
      tokens_.Reject("a field name", {});
    }
    tokens_.Skip();
    Expect(":");
    return absl::AsciiStrToLower(
        absl::StrReplaceAll(quoted ? token.substr(1, token.size() - 2) : token, {{"``", "`"}}));
  }

  Type ReadNested(TypeId id, int depth) {
    std::vector<Field> fields;
    Expect("<");
    do {
      std::string name = id == TypeId::kStruct ? ReadFieldName() : "";
      fields.push_back({std::move(name), Read(depth + 1)});
      if (id == TypeId::kStruct && Accept("comment")) tokens_.Skip();
    } while (Accept(","));
    Expect(">");
    return Type::Nested(id, std::move(fields));
  }

  TypeTokens& tokens_;
};

class TextTokens final : public TypeTokens {
 public:
  explicit TextTokens(std::string_view text)
      : whole_(text), rest_(absl::StripAsciiWhitespace(text)) {}

  std::string_view Peek() const override {
    // Hive's own texts do not quote a field's name, even if it has spaces.
    const size_t stop = rest_.find_first_of(":<>,()`");
    if (stop > 0 && stop < rest_.size() && rest_[stop] == ':') {
      return absl::StripTrailingAsciiWhitespace(rest_.substr(0, stop));
    }
    size_t end = std::ranges::find_if_not(rest_, IsNameByte) - rest_.begin();
    while (rest_.starts_with('`') && rest_.substr(end).starts_with('`')) {
      end = std::min(rest_.find('`', end + 1), rest_.size() - 1) + 1;
    }
    return rest_.substr(0, std::max<size_t>(end, 1));
  }
  void Skip() override { rest_ = absl::StripLeadingAsciiWhitespace(rest_.substr(Peek().size())); }
  [[noreturn]] void Reject(std::string_view wanted,
                           std::span<const std::string> /*known*/) const override {
    Fail(ErrorCode::kInvalid, "'{:.200}' is not a type: expected {} at '{:.20}'", whole_, wanted,
         rest_);
  }

 private:
  std::string_view whole_;
  std::string_view rest_;
};

}  // namespace

Type ParseType(TypeTokens& tokens) { return TypeReader(tokens).Read(0); }

Type ParseTypeName(std::string_view text) {
  TextTokens tokens(text);
  Type type = ParseType(tokens);
  if (!tokens.Peek().empty()) tokens.Reject("its end", {});
  return type;
}

std::optional<Type> FindPlainType(std::string_view name) {
  for (const auto& [known, id] : kPlainTypes) {
    if (absl::EqualsIgnoreCase(name, known)) return id;
  }
  return std::nullopt;
}

}  // namespace colonnade
