// The conversions of java.util.Formatter, in US English.

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "expr/function_table.h"
#include "expr/number/digits.h"
#include "expr/prepared.h"
#include "expr/text/letters.h"
#include "types/number.h"
#include "types/text.h"
#include "types/utf8.h"

namespace colonnade {
namespace {

using enum TypeId;

// Some text, then one `%[index$][flags][width][.precision]letter`.
struct Conversion {
  bool Has(char flag) const { return absl::StrContains(flags, flag); }
  bool takes_argument() const { return letter != '%' && letter != 'n'; }

  bool Accepts(const Type& type) const {
    if (type.id == kVoid || absl::StrContains("bs", letter)) return true;
    if (absl::StrContains("efga", letter)) return type.physical() == Physical::kDouble;
    return type.is_integer() || (letter == 'h' && type.is_text());
  }

  std::string before;
  size_t argument = 0;  // From 1.
  std::string flags;
  size_t width = 0;
  std::optional<int> precision;
  char letter = 0;  // In lower case.
  bool upper = false;
};

// Appends a number's sign or parentheses, and the zeros that fill its width.
void AppendSigned(std::string& out, const Conversion& how, bool negative, Text prefix,
                  Text digits) {
  const Text close = negative && how.Has('(') ? ")" : "";
  out += negative ? (close.empty() ? "-" : "(") : how.Has('+') ? "+" : how.Has(' ') ? " " : "";
  out += prefix;
  const size_t size = out.size() + digits.size() + close.size();
  if (how.Has('0') && size < how.width && digits != "Infinity") out.append(how.width - size, '0');
  out.append(digits).append(close);
}

std::string DecimalDigits(const Conversion& how, double value) {
  Digits digits = Digits::OfFloating(value, kDouble);
  int places = how.precision.value_or(6);
  bool scientific = how.letter == 'e';
  if (how.letter == 'g') places = std::max(places, 1) - 1;
  digits.Round(how.letter == 'f' ? places : places - digits.exponent(), Rounding::kHalfUp);
  const int exponent = digits.exponent();
  if (how.letter == 'g') {
    scientific = exponent < -4 || exponent > places;
    if (!scientific) places -= exponent;
  }
  if (scientific) digits.Shift(-exponent);
  std::string text;
  digits.AppendWhole(text, 1, how.Has(',') ? 3 : 0);
  digits.AppendFraction(text, places);
  if (places == 0 && how.Has('#')) text += '.';
  return scientific ? fmt::format("{}e{:+03}", text, exponent) : text;
}

void AppendFloatingConversion(std::string& out, const Conversion& how, double value) {
  if (std::isnan(value)) {
    out += "NaN";
  } else if (std::isinf(value)) {
    AppendSigned(out, how, value < 0, "", "Infinity");
  } else if (how.letter != 'a') {
    AppendSigned(out, how, std::signbit(value), "", DecimalDigits(how, value));
  } else {
    std::string text = how.precision
                           ? fmt::format("{:.{}a}", std::abs(value), std::max(*how.precision, 1))
                           : fmt::format("{:a}", std::abs(value));
    if (!absl::StrContains(text, '.')) text.insert(text.find('p'), ".0");
    AppendSigned(out, how, std::signbit(value), "0x",
                 absl::StrReplaceAll(text.substr(2), {{"+", ""}}));
  }
}

void AppendIntegerConversion(std::string& out, const Conversion& how, int64_t value, int bits) {
  const uint64_t pattern = static_cast<uint64_t>(value) << (64 - bits) >> (64 - bits);
  if (how.letter == 'c') {
    AppendCodePoint(out, value >= 0 && value <= 0x10ffff ? static_cast<uint32_t>(value) : '?');
  } else if (how.letter == 'd') {
    std::string digits;
    Digits::OfDecimal(value, 0).AppendWhole(digits, 1, how.Has(',') ? 3 : 0);
    AppendSigned(out, how, value < 0, "", digits);
  } else if (how.letter == 'h') {
    out += fmt::format("{:x}", static_cast<uint32_t>(bits == 64 ? pattern ^ pattern >> 32 : value));
  } else if (how.letter == 'o') {
    AppendSigned(out, how, false, how.Has('#') ? "0" : "", fmt::format("{:o}", pattern));
  } else {
    AppendSigned(out, how, false, how.Has('#') ? "0x" : "", fmt::format("{:x}", pattern));
  }
}

// Without its padding.
std::string Converted(const Conversion& how, const Vector& values, size_t row) {
  const Type& type = values.type();
  std::string text;
  if (how.letter == 'b') {
    const bool holds =
        !values.IsNull(row) && (type.id != kBoolean || values.values<int64_t>()[row] != 0);
    text = holds ? "true" : "false";
  } else if (values.IsNull(row)) {
    text = "null";
  } else if (how.letter == 's') {
    AppendDisplayText(text, values, row);
  } else if (type.is_text()) {
    uint32_t hash = 0;
    for (Text rest = values.values<Text>()[row]; !rest.empty();) {
      hash = hash * 31 + CodePointOf(TakeChar(rest)).value_or('?');
    }
    text = fmt::format("{:x}", hash);
  } else if (type.is_integer()) {
    AppendIntegerConversion(text, how, values.values<int64_t>()[row], BitsOf(type));
    return text;
  } else {
    AppendFloatingConversion(text, how, values.values<double>()[row]);
    return text;
  }
  if (how.precision) text.resize(BytesOfChars(text, *how.precision));
  return text;
}

class PrintFormat {
 public:
  explicit PrintFormat(Text format) {
    size_t next = 1;
    Text rest = format;
    for (size_t percent = 0; (percent = rest.find('%')) != Text::npos;) {
      Conversion how{.before = std::string(rest.substr(0, percent))};
      rest.remove_prefix(percent + 1);
      Read(rest, how, format);
      if (how.Has('<')) how.argument = last_argument_;
      if (how.takes_argument()) {
        if (how.argument == 0) how.argument = next++;
        last_argument_ = how.argument;
      }
      conversions_.push_back(std::move(how));
    }
    tail_ = rest;
  }

  // The first conversion whose argument is missing or of the wrong type. types[0] is the format's.
  const Conversion* FindMisfit(std::span<const Type> types) const {
    const auto found = std::ranges::find_if(conversions_, [types](const Conversion& how) {
      return how.takes_argument() &&
             (how.argument >= types.size() || !how.Accepts(types[how.argument]));
    });
    return found != conversions_.end() ? &*found : nullptr;
  }

  // Requires no misfit.
  void Append(std::string& out, std::span<const Vector> args, size_t row) const {
    for (const Conversion& how : conversions_) {
      out += how.before;
      const std::string text = how.takes_argument() ? Converted(how, args[how.argument], row)
                               : how.letter == 'n'  ? "\n"
                                                    : "%";
      const size_t padding = how.width - std::min(how.width, CountChars(text));
      if (!how.Has('-')) out.append(padding, ' ');
      if (how.upper) {
        AppendInCase(out, text, /*upper=*/true);
      } else {
        out += text;
      }
      if (how.Has('-')) out.append(padding, ' ');
      CheckValueSize(out.size());
    }
    out += tail_;
  }

 private:
  static int TakeCount(Text& rest) {
    int64_t count = 0;
    for (; !rest.empty() && IsDigit(rest.front()); rest.remove_prefix(1)) {
      count = count * 10 + (rest.front() - '0');
      CheckValueSize(count);
    }
    return static_cast<int>(count);
  }

  static void Read(Text& rest, Conversion& how, Text format) {
    Text indexed = rest;
    if (const int index = TakeCount(indexed); absl::ConsumePrefix(&indexed, "$")) {
      how.argument = index;
      rest = indexed;
    }
    how.flags = rest.substr(0, rest.find_first_not_of("-#+ 0,(<"));
    rest.remove_prefix(how.flags.size());
    how.width = TakeCount(rest);
    if (absl::ConsumePrefix(&rest, ".")) how.precision = TakeCount(rest);
    const Text letter = TakeChar(rest);
    if (letter.size() != 1 || !absl::StrContains("bBhHsScCdoxXeEfgGaA%n", letter)) {
      Fail(letter == "t" || letter == "T" ? ErrorCode::kUnsupported : ErrorCode::kInvalid,
           "`%{}` in the format '{:.100}' is not supported", letter, format);
    }
    how.letter = absl::ascii_tolower(letter.front());
    how.upper = absl::ascii_isupper(letter.front());
  }

  std::vector<Conversion> conversions_;
  std::string tail_;
  size_t last_argument_ = 0;
};

ExprPtr BindPrintf(Call& call) {
  const Prepared<PrintFormat> formats(call, 0);
  std::vector<Type> types;
  for (ExprPtr& arg : call.args) {
    if (arg->type.id == kDecimal) arg = MakeCast(arg, kDouble);
    if (arg->type.id == kTimestampLocal) arg = MakeCast(arg, kString);
    types.push_back(arg->type);
  }
  if (const Conversion* how =
          formats.constant() ? formats.constant()->FindMisfit(types) : nullptr) {
    if (how->argument < types.size())
      call.Reject(how->argument, fmt::format("fit for %{}", how->letter));
    Fail(ErrorCode::kInvalid, "`printf` has no argument for a %{} of its format", how->letter);
  }
  return call.Finish(kString, [formats, types](std::span<const Vector> args, size_t rows) {
    Vector result(kString, rows);
    result.AddNulls(args[0]);
    WriteRows(result, [&](std::string& out, size_t row) {
      const PrintFormat* format = formats.Get(args[0].values<Text>()[row]);
      if (format == nullptr || (!formats.constant() && format->FindMisfit(types))) return false;
      format->Append(out, args, row);
      return true;
    });
    return result;
  });
}

constexpr Function kPrintfFunctions[] = {
    {"printf", 1, kAnyNumber, "printf(format, ...)",
     "The arguments laid out by a Java format like '%s: %,.2f'", BindPrintf},
};

}  // namespace

std::span<const Function> PrintfFunctions() { return kPrintfFunctions; }

}  // namespace colonnade
