#include "types/interval.h"

#include <absl/strings/strip.h>
#include <fmt/format.h>

#include <algorithm>

#include "types/calendar.h"
#include "types/number.h"

namespace colonnade {
namespace {

// Reads the fields of an interval's text in turn.
class IntervalFields {
 public:
  explicit IntervalFields(std::string_view text) : rest_(TrimBlanks(text)) {
    negative_ = absl::ConsumePrefix(&rest_, "-");
    if (!negative_) absl::ConsumePrefix(&rest_, "+");
  }

  // Digits below `limit`, then `separator`.
  Int128 Take(int64_t limit, std::string_view separator) {
    const std::string_view digits = TakeDigits();
    const int64_t value = ParseInteger(digits).value_or(limit);
    valid_ = valid_ && value < limit && absl::ConsumePrefix(&rest_, separator);
    return value;
  }

  int64_t TakeFraction() {
    int64_t nanos = 0;
    if (!absl::ConsumePrefix(&rest_, ".")) return nanos;
    int64_t unit = kNanosPerSecond;
    for (const char digit : TakeDigits()) nanos += (unit /= 10) * (digit - '0');
    return nanos;
  }

  std::optional<Int128> Finish(Int128 total) const {
    return valid_ && rest_.empty() ? std::optional(negative_ ? -total : total) : std::nullopt;
  }

 private:
  std::string_view TakeDigits() {
    const std::string_view digits(rest_.begin(), std::ranges::find_if_not(rest_, IsDigit));
    rest_.remove_prefix(digits.size());
    return digits;
  }

  std::string_view rest_;
  bool negative_ = false;
  bool valid_ = true;
};

}  // namespace

std::optional<int64_t> ValidMonths(Int128 months) {
  return months == static_cast<int32_t>(months) ? std::optional<int64_t>(months) : std::nullopt;
}

std::optional<Int128> ValidDuration(Int128 nanos) {
  constexpr Int128 kLimit = (Int128{INT32_MAX} + 1) * kNanosPerDay;
  return nanos > -kLimit && nanos < kLimit ? std::optional(nanos) : std::nullopt;
}

std::optional<int64_t> ParseMonths(std::string_view text) {
  IntervalFields fields(text);
  const Int128 years = fields.Take(INT32_MAX, "-");
  const std::optional<Int128> months = fields.Finish(years * 12 + fields.Take(12, ""));
  return months ? ValidMonths(*months) : std::nullopt;
}

std::optional<Int128> ParseDuration(std::string_view text) {
  IntervalFields fields(text);
  Int128 total = fields.Take(int64_t{INT32_MAX} + 1, " ");
  total = total * 24 + fields.Take(24, ":");
  total = total * 60 + fields.Take(60, ":");
  total = total * 60 + fields.Take(60, "");
  return fields.Finish(total * kNanosPerSecond + fields.TakeFraction());
}

void AppendMonths(std::string& out, int64_t months) {
  fmt::format_to(std::back_inserter(out), "{}{}-{}", months < 0 ? "-" : "", std::abs(months / 12),
                 std::abs(months % 12));
}

void AppendDuration(std::string& out, Int128 nanos) {
  if (nanos < 0) out += '-';
  const Int128 length = nanos < 0 ? -nanos : nanos;
  const int64_t seconds = SecondsOf(length);
  fmt::format_to(std::back_inserter(out), "{} {:02}:{:02}:{:02}.{:09}", seconds / kSecondsPerDay,
                 seconds / 3600 % 24, seconds / 60 % 60, seconds % 60,
                 NanosOfDay(length) % kNanosPerSecond);
}

}  // namespace colonnade
