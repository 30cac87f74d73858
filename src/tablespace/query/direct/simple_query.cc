#include "tablespace/query/direct/simple_query.h"

#include <absl/strings/str_replace.h>
#include <sqlite3.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "columns/narrowing.h"
#include "tablespace/query/direct/tokens.h"
#include "tablespace/query/parameters.h"

namespace colonnade::tablespace {
namespace {

// Well within SQLite's limits, whose errors are for SQLite to give.
constexpr size_t kMaxListed = 500;
constexpr size_t kMaxPatternBytes = 1000;
// With more, two ways to read a fraction might round differently.
constexpr size_t kMaxRealDigits = 15;

constexpr std::pair<std::string_view, Aggregate> kAggregateNames[] = {
    {"count", Aggregate::kCount}, {"sum", Aggregate::kSum}, {"total", Aggregate::kTotal},
    {"avg", Aggregate::kAvg},     {"min", Aggregate::kMin}, {"max", Aggregate::kMax}};
constexpr std::pair<std::string_view, Test> kComparisons[] = {
    {"=", Test::kEqual}, {"==", Test::kEqual},   {"<", Test::kBelow},     {"<=", Test::kAtMost},
    {">", Test::kAbove}, {">=", Test::kAtLeast}, {"!=", Test::kNotEqual}, {"<>", Test::kNotEqual}};

std::optional<Datum> ParseNumber(std::string_view text, bool negative) {
  if (const auto integer = ParseCanonicalInteger(text)) {
    return Datum::Integer(negative ? -*integer : *integer);
  }
  double real = 0;
  const char* end = text.data() + text.size();
  if (text.size() > kMaxRealDigits + 1 || text.find('.') == std::string_view::npos ||
      std::from_chars(text.data(), end, real, std::chars_format::fixed).ptr != end) {
    return std::nullopt;
  }
  return Datum::Real(negative ? -real : real);
}

// Converts a constant as SQLite does before it compares it with a column.
std::optional<Datum> WithAffinity(const Datum& value, Affinity affinity) {
  if (value.is_null()) return std::nullopt;
  const bool is_integer = value.kind() == StorageClass::kInteger;
  if (affinity == Affinity::kText && value.is_number()) {
    return is_integer ? std::optional(Datum::Spelling(value.integer())) : std::nullopt;
  }
  if (affinity >= Affinity::kNumeric && value.is_text()) {
    const auto integer = ParseCanonicalInteger(value.bytes());
    return integer ? WithAffinity(Datum::Integer(*integer), affinity) : std::nullopt;
  }
  // Whether SQLite rounds a longer integer depends on its plan.
  constexpr int64_t kExact = int64_t{1} << 53;
  if (affinity == Affinity::kReal && is_integer &&
      (value.integer() > kExact || value.integer() < -kExact)) {
    return std::nullopt;
  }
  return value;
}

// Each step returns false, or nothing, to give the whole query up.
class Recogniser {
 public:
  Recogniser(const Query& query, const PartitionSchema& schema, Collation like, SimpleQuery& simple)
      : query_(query), schema_(schema), like_(like), out_(simple) {}

  bool Run() {
    if (!Tokenize(query_.sql, tokens_)) return false;
    // The table comes first, since it gives the names their meaning.
    next_ = tokens_.data();
    while (!Take("FROM")) {
      if (next_++->kind == Token::Kind::kEnd) return false;
    }
    if (!Table()) return false;
    const Token* after_table = std::exchange(next_, tokens_.data());
    if (!Take("SELECT")) return false;
    out_.distinct = Take("DISTINCT");
    if (!List(",", &Recogniser::Output) || !Take("FROM")) return false;
    next_ = after_table;
    if (Take("WHERE") && !List("AND", &Recogniser::Filter)) return false;
    if (Take("GROUP") && !(Take("BY") && List(",", &Recogniser::GroupKey))) return false;
    if (!SettleGroups()) return false;
    if (Take("ORDER") && !(Take("BY") && List(",", &Recogniser::SortKey))) return false;
    if (Take("LIMIT") && !Limit()) return false;
    Take(";");
    return next_->kind == Token::Kind::kEnd &&
           std::ranges::all_of(out_.terms, [&](const Term& term) { return FitsGroups(term); }) &&
           (!ArePositional(query_.parameters) || parameters_ == query_.parameters.size());
  }

 private:
  // Takes a keyword or a symbol.
  bool Take(std::string_view text) {
    if (!SameName(next_->text, text)) return false;
    ++next_;
    return true;
  }

  bool List(std::string_view separator, bool (Recogniser::*item)()) {
    for (size_t count = 0; count < kMaxListed && out_.terms.size() < kMaxListed; ++count) {
      if (!(this->*item)()) return false;
      if (!Take(separator)) return true;
    }
    return false;
  }

  std::string_view Unquote(std::string_view text) {
    const std::string_view quote = text.substr(0, 1);
    text = text.substr(1, text.size() - 2);
    if (text.find(quote.front()) == std::string_view::npos) return text;
    return out_.texts.emplace_front(
        absl::StrReplaceAll(text, {{std::string(2, quote.front()), quote}}));
  }

  // Takes nothing unless there is a name.
  std::optional<std::string_view> Name() {
    const std::string_view text = next_->text;
    if (next_->kind == Token::Kind::kQuotedName) return Unquote(next_++->text);
    // KEY is the one keyword that often names a column. A byte order mark is white space.
    if (next_->kind != Token::Kind::kWord || text.starts_with("\xEF\xBB\xBF") ||
        (sqlite3_keyword_check(text.data(), static_cast<int>(text.size())) != 0 &&
         !SameName(text, "KEY"))) {
      return std::nullopt;
    }
    return next_++->text;
  }

  bool Alias(std::optional<std::string_view>& alias) {
    const bool announced = Take("AS");
    alias = Name();
    return alias || !announced;
  }

  bool Table() {
    const auto name = Name();
    const auto table = name ? schema_.FindTable(*name) : std::nullopt;
    std::optional<std::string_view> alias;
    if (!table || !Alias(alias)) return false;
    out_.table = *table;
    table_ = &schema_.tables[*table];
    table_name_ = alias.value_or(*name);
    return true;
  }

  bool FollowedBy(std::string_view symbol) const {
    return next_->kind != Token::Kind::kEnd && next_[1].text == symbol;
  }

  // Takes `table.` if it is there.
  bool Qualifier() {
    if (!FollowedBy(".")) return true;
    const auto name = Name();
    return name && SameName(*name, table_name_) && Take(".");
  }

  std::optional<uint32_t> ColumnNamed(std::string_view name) const {
    if (const auto column = table_->FindColumn(name)) return column;
    if (SameName(name, "rowid") || SameName(name, "oid") || SameName(name, "_rowid_")) {
      return table_->rowid_column();
    }
    return std::nullopt;
  }

  std::optional<size_t> OutputNamed(std::string_view name) const {
    for (size_t i = 0; i < aliases_.size(); ++i) {
      if (aliases_[i] && SameName(*aliases_[i], name)) return i;
    }
    return std::nullopt;
  }

  std::optional<uint32_t> ReadColumn() {
    const auto name = Qualifier() ? Name() : std::nullopt;
    return name ? ColumnNamed(*name) : std::nullopt;
  }

  bool IsBinary(uint32_t column) const { return table_->collation(column) == Collation::kBinary; }

  std::optional<Term> ReadTerm() {
    Aggregate aggregate = Aggregate::kNone;
    if (FollowedBy("(")) {
      const auto* named = std::ranges::find_if(
          kAggregateNames, [&](const auto& entry) { return Take(entry.first); });
      if (named == std::end(kAggregateNames)) return std::nullopt;
      aggregate = named->second;
    }
    const bool enclosed = Take("(");
    if (aggregate == Aggregate::kCount && Take("*")) {
      return Take(")") ? std::optional(Term{Aggregate::kCountRows}) : std::nullopt;
    }
    const auto column = ReadColumn();
    if (!column || (enclosed && !Take(")"))) return std::nullopt;
    const bool adds = aggregate >= Aggregate::kSum && aggregate <= Aggregate::kAvg;
    if (adds ? table_->affinity(*column) < Affinity::kNumeric
             : aggregate >= Aggregate::kMin && !IsBinary(*column)) {
      return std::nullopt;
    }
    return Term{aggregate, *column};
  }

  void AddOutput(Term term, std::string_view label, std::optional<std::string_view> alias) {
    out_.terms.push_back(term);
    out_.labels.push_back(label);
    aliases_.push_back(alias);
    out_.aggregates |= term.aggregate != Aggregate::kNone;
  }

  bool Output() {
    const Token* first = next_;
    if (Qualifier() && Take("*")) {
      for (uint32_t i = 0; i < table_->columns.size(); ++i) {
        AddOutput({.column = i}, table_->columns[i].name, table_->columns[i].name);
      }
      return true;
    }
    next_ = first;
    const auto term = ReadTerm();
    if (!term) return false;
    std::string_view label(first->text.begin(), next_[-1].text.end());
    if (term->aggregate == Aggregate::kNone) {
      label = term->column == table_->rowid_column() ? std::string_view("rowid")
                                                     : table_->columns[term->column].name;
    }
    std::optional<std::string_view> alias;
    if (!Alias(alias)) return false;
    AddOutput(*term, alias.value_or(label), alias);
    return true;
  }

  std::optional<Datum> Constant() {
    const bool negative = Take("-");
    const Token token = *next_;
    if (token.kind == Token::Kind::kEnd) return std::nullopt;
    ++next_;
    if (token.kind == Token::Kind::kNumber) return ParseNumber(token.text, negative);
    if (negative) return std::nullopt;
    if (token.kind == Token::Kind::kString) return Datum::Text(Unquote(token.text));
    if (token.kind == Token::Kind::kParameter) {
      const bool plain = ArePositional(query_.parameters)
                             ? token.text == "?"
                             : token.text.size() > 1 && token.text.front() != '?';
      return plain ? FindParameter(query_.parameters, ++parameters_, token.text) : std::nullopt;
    }
    // Double quotes make a string of what names nothing.
    if (!token.text.starts_with('"')) return std::nullopt;
    const std::string_view text = Unquote(token.text);
    return ColumnNamed(text) || OutputNamed(text) ? std::nullopt : std::optional(Datum::Text(text));
  }

  std::optional<Datum> ConstantFor(uint32_t column) {
    const auto value = Constant();
    return value ? WithAffinity(*value, table_->affinity(column)) : std::nullopt;
  }

  bool Comparison(uint32_t column, Test test) {
    const auto value = ConstantFor(column);
    if (value) out_.conditions.push_back({.column = column, .test = test, .value = *value});
    return value.has_value();
  }

  bool InList(uint32_t column) {
    std::vector<Datum>& list = out_.lists.emplace_front();
    do {
      const auto value = ConstantFor(column);
      if (!value) return false;
      list.push_back(*value);
    } while (Take(","));
    std::ranges::sort(list, [](const Datum& a, const Datum& b) { return Compare(a, b) < 0; });
    list.erase(std::unique(list.begin(), list.end(),
                           [](const Datum& a, const Datum& b) { return Compare(a, b) == 0; }),
               list.end());
    out_.conditions.push_back({.column = column, .test = Test::kIn, .list = list});
    return Take(")");
  }

  bool Prefix(uint32_t column) {
    const auto pattern = Constant();
    if (!pattern || !pattern->is_text() || table_->affinity(column) != Affinity::kText)
      return false;
    const std::string_view prefix = LikePrefix(pattern->bytes());
    out_.conditions.push_back({column, Test::kPrefix, like_, Datum::Text(prefix)});
    return pattern->bytes().substr(prefix.size()) == "%" && prefix.size() < kMaxPatternBytes;
  }

  bool Filter() {
    using enum Test;
    const auto column = ReadColumn();
    if (!column || !IsBinary(*column)) return false;
    for (const auto& [symbol, test] : kComparisons) {
      if (Take(symbol)) return Comparison(*column, test);
    }
    if (Take("BETWEEN"))
      return Comparison(*column, kAtLeast) && Take("AND") && Comparison(*column, kAtMost);
    if (Take("IN")) return Take("(") && InList(*column);
    if (Take("LIKE")) return Prefix(*column);
    if (!Take("IS")) return false;
    out_.conditions.push_back({.column = *column, .test = Take("NOT") ? kNotNull : kNull});
    return Take("NULL");
  }

  // Returns the place among the terms of a key of GROUP BY or ORDER BY. They differ in whether an
  // alias hides a column of the same name.
  std::optional<size_t> Key(bool aliases_hide) {
    if (next_->kind == Token::Kind::kNumber) {
      const auto place = ParseCanonicalInteger(next_++->text);
      if (!place || *place < 1 || std::cmp_greater(*place, aliases_.size())) return std::nullopt;
      return *place - 1;
    }
    if (!FollowedBy(".") && !FollowedBy("(")) {
      const Token* first = next_;
      const auto name = Name();
      if (!name) return std::nullopt;
      const auto output = OutputNamed(*name);
      if (output && (aliases_hide || !ColumnNamed(*name))) return output;
      next_ = first;
    }
    const auto term = ReadTerm();
    if (!term) return std::nullopt;
    const size_t place = std::ranges::find(out_.terms, *term) - out_.terms.begin();
    if (place == out_.terms.size()) out_.terms.push_back(*term);
    return place;
  }

  bool GroupKey() {
    const auto term = Key(/*aliases_hide=*/false);
    if (term) out_.group_terms.push_back(*term);
    out_.aggregates = true;
    return term && out_.terms[*term].aggregate == Aggregate::kNone;
  }

  bool SettleGroups() {
    for (size_t i = 0; out_.distinct && i < out_.terms.size(); ++i) out_.group_terms.push_back(i);
    return !(out_.distinct && out_.aggregates) &&
           std::ranges::all_of(out_.group_terms,
                               [&](size_t term) { return IsBinary(out_.terms[term].column); });
  }

  // Whether a term has one value in each row of the result.
  bool FitsGroups(const Term& term) const {
    if (term.aggregate != Aggregate::kNone) return out_.aggregates;
    return (!out_.aggregates && !out_.distinct) ||
           std::ranges::any_of(out_.group_terms,
                               [&](size_t key) { return out_.terms[key] == term; });
  }

  bool SortKey() {
    const auto place = Key(/*aliases_hide=*/true);
    if (!place) return false;
    out_.order.push_back({*place, !Take("ASC") && Take("DESC")});
    const Term& term = out_.terms[*place];
    return term.aggregate != Aggregate::kNone || IsBinary(term.column);
  }

  bool Count(uint64_t& count) {
    const auto value = Constant();
    if (!value || value->kind() != StorageClass::kInteger || value->integer() < 0) return false;
    count = value->integer();
    return true;
  }

  bool Limit() {
    if (!Count(out_.limit.emplace())) return false;
    if (Take("OFFSET")) return Count(out_.offset);
    if (!Take(",")) return true;
    out_.offset = *out_.limit;
    return Count(*out_.limit);
  }

  const Query& query_;
  const PartitionSchema& schema_;
  const Collation like_;
  SimpleQuery& out_;
  Tokens tokens_;
  const Token* next_ = nullptr;
  const TableSchema* table_ = nullptr;
  std::string_view table_name_;
  absl::InlinedVector<std::optional<std::string_view>, 8> aliases_;  // Of the result's columns.
  size_t parameters_ = 0;
};

}  // namespace

bool Recognise(const Query& query, const PartitionSchema& schema, Collation like,
               SimpleQuery& simple) {
  return Recogniser(query, schema, like, simple).Run();
}

}  // namespace colonnade::tablespace
