#include "filters/filter_parser.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "base/error.h"
#include "filters/filter_calls.h"

namespace colonnade {
namespace {

constexpr int kMaxDepth = 100;
// A filter takes some forty times the memory of its text.
constexpr size_t kMaxFilterBytes = size_t{4} << 20;

bool IsPunctuation(char byte) { return byte == '(' || byte == ')' || byte == ','; }

bool StartsWithTypographicQuote(std::string_view text) {
  return text.starts_with("‘") || text.starts_with("’") || text.starts_with("“") ||
         text.starts_with("”");
}

class FilterParser {
 public:
  FilterParser(std::string_view text, TimeUnit unit) : text_(text), unit_(unit) { Take(); }

  Filter ParseWhole() {
    Filter filter = ParseOr(0);
    if (!At("")) Unexpected("AND, OR or the end");
    return filter;
  }

 private:
  Filter ParseOr(int depth) {
    std::vector<Filter> branches;
    do {
      std::vector<Filter> terms;
      do {
        terms.push_back(ParseTerm(depth));
      } while (Accept("AND"));
      branches.push_back(Filter::All(std::move(terms)));
    } while (Accept("OR"));
    return Filter::Any(std::move(branches));
  }

  Filter ParseTerm(int depth) {
    if (depth > kMaxDepth) {
      Fail(ErrorCode::kLimit, "In the filter, at position {}: it nests more than {} levels deep",
           token_.offset + 1, kMaxDepth);
    }
    if (Accept("SKIP")) return Filter::Skip(ParseTerm(depth + 1));
    if (Accept("WHILE")) return Filter::While(ParseTerm(depth + 1));
    if (Accept("(")) {
      Filter filter = ParseOr(depth + 1);
      if (!Accept(")")) Unexpected("AND, OR or `)`");
      return filter;
    }
    if (At("NOT")) token_.Fail("there is no NOT. Use != in a comparison.");
    if (token_.quoted || !AtValue()) Unexpected("a filter, such as PrefixFilter('a')");
    const FilterToken name = Take();
    if (!Accept("(")) Unexpected(fmt::format("`(` after {}", name.text));
    std::vector<FilterToken> arguments;
    while (!Accept(")")) {
      if (!arguments.empty() && !Accept(",")) Unexpected("`,` or `)`");
      if (!AtValue()) Unexpected("an argument");
      arguments.push_back(Take());
    }
    return FilterOfCall(name, arguments, unit_);
  }

  // The end is an empty word.
  bool At(std::string_view word) const { return !token_.quoted && token_.text == word; }
  bool AtValue() const { return token_.quoted || !(At("") || IsPunctuation(token_.text[0])); }

  bool Accept(std::string_view word) {
    if (!At(word)) return false;
    Take();
    return true;
  }

  [[noreturn]] void Unexpected(std::string_view wanted) const {
    token_.Fail(fmt::format("expected {}, but found {}", wanted,
                            At("") ? "the end" : fmt::format("{:?}", token_.text)));
  }

  FilterToken Take() { return std::exchange(token_, Lex()); }

  FilterToken Lex() {
    while (next_ < text_.size() && absl::ascii_isspace(text_[next_])) ++next_;
    FilterToken token{.offset = next_};
    const std::string_view rest = text_.substr(next_);
    if (rest.starts_with('\'')) return LexString(std::move(token));
    if (StartsWithTypographicQuote(rest)) {
      token.Fail("this is a typographic quote, as web pages write them. Type ' instead.");
    }
    if (rest.starts_with('"')) token.Fail("strings take single quotes");
    const size_t word = std::min(rest.find_first_of("(),' \t\r\n"), rest.size());
    token.text = rest.substr(0, std::max<size_t>(word, 1));
    next_ += token.text.size();
    return token;
  }

  FilterToken LexString(FilterToken token) {
    token.quoted = true;
    while (true) {
      const size_t close = text_.find('\'', next_ + 1);
      if (close == std::string_view::npos) token.Fail("this string has no closing quote");
      token.text += text_.substr(next_ + 1, close - next_ - 1);
      next_ = close + 1;
      if (!text_.substr(next_).starts_with('\'')) return token;
      token.text += '\'';
    }
  }

  const std::string_view text_;
  const TimeUnit unit_;
  size_t next_ = 0;
  FilterToken token_;
};

}  // namespace

Filter ParseFilter(std::string_view text, TimeUnit unit) {
  if (text.size() > kMaxFilterBytes) {
    Fail(ErrorCode::kLimit, "A filter may have at most {} MiB", kMaxFilterBytes >> 20);
  }
  return FilterParser(text, unit).ParseWhole();
}

}  // namespace colonnade
