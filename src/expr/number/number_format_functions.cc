#include <absl/strings/strip.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "expr/function_table.h"
#include "expr/number/digits.h"

namespace colonnade {
namespace {

// One of the patterns of Java's DecimalFormat, such as `#,##0.00;(#)`, in English.
class NumberPattern {
 public:
  explicit NumberPattern(int places) : min_fraction_(places), max_fraction_(places) {}

  explicit NumberPattern(Text pattern) : min_whole_(0), group_(0) {
    Text rest = pattern;
    prefix_ = TakeAffix(rest);
    ReadNumber(TakeNumberPart(rest));
    if (rest.starts_with('E') || pattern.find("¤") != Text::npos) {
      Fail(ErrorCode::kUnsupported,
           "An exponent or a currency sign in the number pattern '{:.80}' is not supported",
           pattern);
    }
    suffix_ = TakeAffix(rest);
    negative_prefix_ = '-' + prefix_;
    negative_suffix_ = suffix_;
    if (absl::ConsumePrefix(&rest, ";") && !rest.empty()) {
      negative_prefix_ = TakeAffix(rest);
      TakeNumberPart(rest);
      negative_suffix_ = TakeAffix(rest);
    }
    if (!rest.empty()) Fail(ErrorCode::kInvalid, "'{:.80}' is not a number pattern", pattern);
  }

  void Append(std::string& out, Digits digits) const {
    digits.Shift(shift_);
    AppendShifted(out, digits);
  }

  void Append(std::string& out, double value) const {
    value *= std::pow(10.0, shift_);
    if (std::isnan(value)) {
      out += "NaN";
    } else if (std::isinf(value)) {
      out += value < 0 ? negative_prefix_ + "∞" + negative_suffix_ : prefix_ + "∞" + suffix_;
    } else {
      // The printed digits may look like a half where the exact value is not one.
      const Digits printed = Digits::OfFloating(value, TypeId::kDouble);
      AppendShifted(out, printed.fraction_digits() <= max_fraction_
                             ? printed
                             : Digits(fmt::format("{:.{}f}", value, max_fraction_)));
    }
  }

 private:
  static constexpr Text kNumberSymbols = "#0,.";

  static Text TakeNumberPart(Text& rest) {
    const Text part = rest.substr(0, rest.find_first_not_of(kNumberSymbols));
    rest.remove_prefix(part.size());
    return part;
  }

  std::string TakeAffix(Text& rest) {
    std::string affix;
    for (bool quoted = false; !rest.empty(); rest.remove_prefix(1)) {
      const char c = rest.front();
      if (rest.starts_with("''")) {
        rest.remove_prefix(1);
      } else if (c == '\'') {
        quoted = !quoted;
        continue;
      } else if (!quoted) {
        if (c == ';' || kNumberSymbols.find(c) != Text::npos) break;
        if (c == '%' || rest.starts_with("‰")) shift_ = c == '%' ? 2 : 3;
      }
      affix += c;
    }
    return affix;
  }

  void ReadNumber(Text part) {
    const Text whole = part.substr(0, part.find('.'));
    const Text fraction = part.substr(std::min(whole.size() + 1, part.size()));
    min_whole_ = static_cast<int>(std::ranges::count(whole, '0'));
    if (const size_t comma = whole.rfind(','); comma != Text::npos) {
      group_ = static_cast<int>(whole.size() - comma - 1);
    }
    min_fraction_ = static_cast<int>(std::ranges::count(fraction, '0'));
    max_fraction_ = static_cast<int>(fraction.size());
    // Java reads `#.##` as `0.##`, and `.##` as `.0#`.
    if (whole.size() < part.size() && part.find('0') == Text::npos) {
      (whole.empty() ? min_fraction_ : min_whole_) = 1;
    }
  }

  void AppendShifted(std::string& out, Digits digits) const {
    digits.Round(max_fraction_, Rounding::kHalfEven);
    out += digits.negative() ? negative_prefix_ : prefix_;
    const bool has_no_digit = digits.is_zero() && min_fraction_ == 0;
    digits.AppendWhole(out, std::max(min_whole_, has_no_digit ? 1 : 0), group_);
    digits.AppendFraction(out, min_fraction_);
    out += digits.negative() ? negative_suffix_ : suffix_;
  }

  std::string prefix_;
  std::string suffix_;
  std::string negative_prefix_ = "-";
  std::string negative_suffix_;
  int min_whole_ = 1;
  int group_ = 3;
  int min_fraction_ = 0;
  int max_fraction_ = 0;
  int shift_ = 0;  // 2 for a percentage.
};

// Binds `format(out, number, second argument)`, where the number is a double or Digits.
template <typename Second, typename Format>
ExprPtr BindNumberFormat(Call& call, const Format& format) {
  if (call.type(0).physical() == Physical::kDouble) {
    return call.Write(TypeId::kString, {}, [format](std::string& out, double value, Second second) {
      return format(out, value, second);
    });
  }
  const int scale = call.type(0).scale;
  call.args[0] = MakeCast(call.args[0], Type::Decimal(Type::kMaxPrecision, scale));
  return call.Write(TypeId::kString, {},
                    [format, scale](std::string& out, Int128 value, Second second) {
                      return format(out, Digits::OfDecimal(value, scale), second);
                    });
}

ExprPtr BindFormatNumber(Call& call) {
  call.CoerceToNumber(0);
  if (call.type(1).is_text()) {
    const auto* text = std::get_if<std::string>(&call.Constant(1));
    if (text == nullptr) return MakeNull(TypeId::kString);
    return BindNumberFormat<Text>(
        call, [pattern = NumberPattern(*text)](std::string& out, const auto& number, Text) {
          pattern.Append(out, number);
          return true;
        });
  }
  call.Coerce(1, TypeId::kBigInt);
  const auto* fixed = std::get_if<int64_t>(&call.args[1]->constant);
  if (fixed != nullptr && *fixed < 0) {
    Fail(ErrorCode::kInvalid, "`format_number` takes 0 or more places, not {}", *fixed);
  }
  return BindNumberFormat<int64_t>(call, [](std::string& out, const auto& number, int64_t places) {
    constexpr int64_t kMostPlaces = 340;
    if (places >= 0)
      NumberPattern(static_cast<int>(std::min(places, kMostPlaces))).Append(out, number);
    return places >= 0;
  });
}

constexpr Function kNumberFormatFunctions[] = {
    {"format_number", 2, 2, "format_number(x, places or pattern)",
     "x as text like 12,345.60, or by a Java pattern like '#,##0.0%'", BindFormatNumber},
};

}  // namespace

std::span<const Function> NumberFormatFunctions() { return kNumberFormatFunctions; }

}  // namespace colonnade
