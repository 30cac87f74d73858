#include "expr/time/sql_date_pattern.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <span>

#include "base/error.h"
#include "expr/time/civil.h"
#include "types/decimal.h"
#include "types/number.h"

namespace colonnade {
namespace {

using SqlField = SqlDatePattern::Field;
using SqlToken = SqlDatePattern::Token;

constexpr std::string_view kSqlSeparators = "-./,';: ";

struct SqlSpelling {
  std::string_view text;
  SqlField field;
  int width;
};

// Each comes before those that it starts with.
constexpr SqlSpelling kSqlSpellings[] = {
    {"yyyy", SqlField::kYear, 4},
    {"yyy", SqlField::kYear, 3},
    {"yy", SqlField::kYear, 2},
    {"y", SqlField::kYear, 1},
    {"rrrr", SqlField::kYear, 4},
    {"rr", SqlField::kYear, 2},
    {"month", SqlField::kMonth, 0},
    {"mon", SqlField::kMonth, 0},
    {"mm", SqlField::kMonth, 2},
    {"mi", SqlField::kMinute, 2},
    {"ddd", SqlField::kDayOfYear, 3},
    {"dd", SqlField::kDay, 2},
    {"day", SqlField::kIsoDay, 0},
    {"dy", SqlField::kIsoDay, 0},
    {"d", SqlField::kWeekday, 1},
    {"hh24", SqlField::kHour, 2},
    {"hh12", SqlField::kHour12, 2},
    {"hh", SqlField::kHour12, 2},
    {"sssss", SqlField::kSecondOfDay, 5},
    {"ss", SqlField::kSecond, 2},
    {"ff", SqlField::kFraction, 9},
    {"a.m.", SqlField::kHalf, 0},
    {"p.m.", SqlField::kHalf, 0},
    {"am", SqlField::kHalf, 0},
    {"pm", SqlField::kHalf, 0},
    {"q", SqlField::kQuarter, 1},
    {"ww", SqlField::kWeekOfYear, 2},
    {"w", SqlField::kWeekOfMonth, 1},
    {"iyyy", SqlField::kIsoYear, 4},
    {"iyy", SqlField::kIsoYear, 3},
    {"iy", SqlField::kIsoYear, 2},
    {"iw", SqlField::kIsoWeek, 2},
    {"id", SqlField::kIsoDay, 1},
    {"i", SqlField::kIsoYear, 1},
    {"tzh", SqlField::kZoneHour, 2},
    {"tzm", SqlField::kZoneMinute, 2},
    {"t", SqlField::kText, 0},
    {"z", SqlField::kText, 0},
};

int64_t SqlFieldOf(SqlField field, Int128 timestamp) {
  const int64_t date = DateOf(timestamp);
  const int64_t seconds = NanosOfDay(timestamp) / kNanosPerSecond;
  switch (field) {
    case SqlField::kYear:
      return YearOf(date);
    case SqlField::kMonth:
      return MonthOf(date);
    case SqlField::kDay:
      return DayOf(date);
    case SqlField::kDayOfYear:
      return DayOfYear(date);
    case SqlField::kHour12:
      return (seconds / 3600 + 11) % 12 + 1;
    case SqlField::kHour:
      return seconds / 3600;
    case SqlField::kMinute:
      return seconds / 60 % 60;
    case SqlField::kSecond:
      return seconds % 60;
    case SqlField::kSecondOfDay:
      return seconds;
    case SqlField::kHalf:
      return seconds / (kSecondsPerDay / 2);
    case SqlField::kIsoYear:
      return kIsoWeeks.YearOfWeek(date);
    case SqlField::kIsoWeek:
      return kIsoWeeks.NumberOf(date);
    case SqlField::kIsoDay:
      return date - kIsoWeeks.StartOf(date) + 1;
    case SqlField::kWeekday:
      return WeekdayOf(date) + 1;
    case SqlField::kQuarter:
      return QuarterOf(date);
    case SqlField::kWeekOfYear:
      return (DayOfYear(date) + 6) / 7;
    case SqlField::kWeekOfMonth:
      return (DayOf(date) + 6) / 7;
    default:
      return NanosOfDay(timestamp) % kNanosPerSecond;
  }
}

bool IsFullName(const SqlToken& token) {
  return token.text.size() == (token.field == SqlField::kMonth ? 5U : 3U);
}

std::string_view SqlName(const SqlToken& token, int64_t value) {
  if (token.field == SqlField::kHalf) {
    return token.text.size() == 2 ? (value == 0 ? "AM" : "PM") : (value == 0 ? "A.M." : "P.M.");
  }
  const std::string_view name =
      token.field == SqlField::kMonth ? kMonthNames[value - 1] : kDayNames[value % 7];
  return IsFullName(token) ? name : name.substr(0, 3);
}

// The name takes the case of the token.
void AppendSqlName(std::string& out, const SqlToken& token, int64_t value) {
  constexpr size_t kLongestName = 9;
  std::string name(SqlName(token, value));
  if (absl::ascii_islower(token.text[0])) {
    absl::AsciiStrToLower(&name);
  } else if (absl::ascii_isupper(token.text[1])) {
    absl::AsciiStrToUpper(&name);
  }
  if (token.field != SqlField::kHalf && IsFullName(token) && !token.unpadded)
    name.resize(kLongestName, ' ');
  out += name;
}

void AppendSqlNumber(std::string& out, const SqlToken& token, int64_t value) {
  if (token.field != SqlField::kFraction) {
    AppendPaddedField(out, value % static_cast<int64_t>(kPowersOfTen[token.width]),
                      token.unpadded ? 1 : token.width);
    return;
  }
  const size_t start = out.size();
  AppendPaddedField(out, value, 9);
  out.resize(start + token.width);
  while (token.text.size() == 2 && out.size() > start + 1 && out.back() == '0') out.pop_back();
}

bool TakeIgnoringCase(std::string_view& text, std::string_view wanted) {
  if (!absl::StartsWithIgnoreCase(text, wanted)) return false;
  text.remove_prefix(wanted.size());
  return true;
}

std::optional<int64_t> TakeSqlName(std::string_view& text, const SqlToken& token, bool exact) {
  if (token.field == SqlField::kHalf) {
    for (const std::string_view name : {"a.m.", "p.m.", "am", "pm"}) {
      if ((!exact || name.size() == token.text.size()) && TakeIgnoringCase(text, name))
        return name[0] == 'p';
    }
    return std::nullopt;
  }
  for (int64_t value = 1; value <= (token.field == SqlField::kMonth ? 12 : 7); ++value) {
    if (TakeIgnoringCase(text, SqlName(token, value))) return value;
  }
  return std::nullopt;
}

std::optional<int64_t> TakeSqlNumber(std::string_view& text, const SqlToken& token, bool exact,
                                     int64_t today) {
  if (token.field == SqlField::kZoneHour && !absl::ConsumePrefix(&text, "+"))
    absl::ConsumePrefix(&text, "-");
  const std::string_view most = text.substr(0, token.width);
  const std::string_view digits(most.begin(), std::ranges::find_if_not(most, IsDigit));
  const bool may_be_short = !exact || token.unpadded || token.field == SqlField::kFraction;
  if (digits.empty() || (std::ssize(digits) < token.width && !may_be_short)) return std::nullopt;
  text.remove_prefix(digits.size());
  const int64_t value = ParseInteger(digits).value_or(0);
  if (token.field == SqlField::kFraction) return value * kPowersOfTen[9 - digits.size()];
  if (token.field != SqlField::kYear && token.field != SqlField::kIsoYear) return value;
  const int64_t now = SqlFieldOf(token.field, Int128{today} * kNanosPerDay);
  const int64_t year = now - now % static_cast<int64_t>(kPowersOfTen[digits.size()]) + value;
  // RR takes the century that keeps the year in this half of it or the nearest.
  const bool rounds = digits.size() == 2 && absl::ascii_tolower(token.text[0]) == 'r';
  return rounds ? year + 100 * (now % 100 / 50 - value / 50) : year;
}

}  // namespace

SqlDatePattern::SqlDatePattern(std::string_view pattern, bool for_parsing) {
  bool unpadded = false;
  for (std::string_view rest = pattern; !rest.empty();) {
    if (!ReadToken(rest, unpadded)) {
      Fail(ErrorCode::kInvalid, "The FORMAT '{:.100}' has an unknown part at '{:.10}'", pattern,
           rest);
    }
  }
  if (const std::string_view fault = FindFault(for_parsing); !fault.empty()) {
    Fail(ErrorCode::kInvalid, "The FORMAT '{:.100}' {}", pattern, fault);
  }
}

bool SqlDatePattern::ReadToken(std::string_view& rest, bool& unpadded) {
  if (TakeIgnoringCase(rest, "fx")) return exact_ = true;
  if (TakeIgnoringCase(rest, "fm")) return unpadded = true;
  if (const size_t run = std::min(rest.find_first_not_of(kSqlSeparators), rest.size()); run > 0) {
    tokens_.push_back({Field::kSeparator, std::string(rest.substr(0, run))});
    rest.remove_prefix(run);
    return true;
  }
  if (absl::ConsumePrefix(&rest, "\"")) {
    std::string& text = tokens_.emplace_back(Field::kText).text;
    for (; !rest.empty() && rest.front() != '"'; rest.remove_prefix(1)) {
      if (rest.starts_with("\\\"")) rest.remove_prefix(1);
      text += rest.front();
    }
    return absl::ConsumePrefix(&rest, "\"");
  }
  for (const auto& [spelling, field, width] : kSqlSpellings) {
    if (!absl::StartsWithIgnoreCase(rest, spelling)) continue;
    Token& token = tokens_.emplace_back(field, std::string(rest.substr(0, spelling.size())), width,
                                        std::exchange(unpadded, false));
    if (field == Field::kText) absl::AsciiStrToUpper(&token.text);
    if (field == Field::kFraction && rest.size() > 2 && rest[2] > '0' && rest[2] <= '9') {
      token.text += rest[2];
      token.width = rest[2] - '0';
    }
    rest.remove_prefix(token.text.size());
    return true;
  }
  return false;
}

std::string_view SqlDatePattern::FindFault(bool for_parsing) const {
  using enum Field;
  const auto count = [this](std::initializer_list<Field> fields) {
    return std::ranges::count_if(
        tokens_, [&](const Token& token) { return std::ranges::count(fields, token.field) > 0; });
  };
  if (!for_parsing)
    return count({kZoneHour, kZoneMinute}) > 0 ? "has a zone, which a timestamp lacks" : "";
  if (count({kWeekday, kQuarter, kWeekOfYear, kWeekOfMonth}) > 0)
    return "has D, Q, W or WW, which cannot be read";
  for (const Token& token : tokens_) {
    if (token.field < kSeparator && count({token.field}) > 1) return "has a field twice";
  }
  const auto by_month = count({kMonth, kDay});
  const auto by_week = count({kIsoYear, kIsoWeek, kIsoDay});
  const bool has_date = by_week > 0
                            ? by_week == 3 && count({kYear, kDayOfYear}) + by_month == 0
                            : count({kYear}) == 1 && by_month == (count({kDayOfYear}) > 0 ? 0 : 2);
  if (!has_date) return "needs a year, month and day; a year and DDD; or an ISO year, week and day";
  const auto by_half = count({kHour12, kHalf});
  const bool clashes =
      (by_half > 0 && count({kHour}) > 0) ||
      (count({kSecondOfDay}) > 0 && by_half + count({kHour, kMinute, kSecond}) > 0);
  return clashes ? "gives the time of day in two ways" : "";
}

void SqlDatePattern::Format(std::string& out, Int128 timestamp) const {
  for (const Token& token : tokens_) {
    if (token.field >= Field::kSeparator) {
      out += token.text;
    } else {
      (token.width == 0 ? AppendSqlName : AppendSqlNumber)(out, token,
                                                           SqlFieldOf(token.field, timestamp));
    }
  }
}

std::optional<Int128> SqlDatePattern::Parse(std::string_view text, int64_t today) const {
  using enum Field;
  std::array<std::optional<int64_t>, static_cast<size_t>(kWeekday)> fields;
  for (const Token& token : tokens_) {
    if (token.field == kSeparator && !exact_) {
      const size_t run = std::min(text.find_first_not_of(kSqlSeparators), text.size());
      if (run == 0) return std::nullopt;
      text.remove_prefix(run);
    } else if (token.field >= kSeparator) {
      if (!TakeIgnoringCase(text, token.text)) return std::nullopt;
    } else {
      std::optional<int64_t>& field = fields[static_cast<size_t>(token.field)];
      field = token.width == 0 ? TakeSqlName(text, token, exact_)
                               : TakeSqlNumber(text, token, exact_, today);
      if (!field) return std::nullopt;
    }
  }
  const auto get = [&](Field field, int64_t absent) {
    return fields[static_cast<size_t>(field)].value_or(absent);
  };
  if (!text.empty() || get(kMonth, 1) < 1 || get(kMonth, 1) > 12) return std::nullopt;
  const int64_t date =
      get(kIsoYear, 0) != 0
          ? kIsoWeeks.Date(get(kIsoYear, 0), get(kIsoWeek, 0), get(kIsoDay, 0) - 1)
          : StartOfMonth(get(kYear, 0), get(kMonth, 1)) + get(kDay, get(kDayOfYear, 0)) - 1;
  const int64_t hour = get(kHour, get(kHour12, 0) % 12 + 12 * get(kHalf, 0));
  const int64_t seconds = get(kSecondOfDay, (hour * 60 + get(kMinute, 0)) * 60 + get(kSecond, 0));
  const Int128 timestamp =
      Int128{date * kSecondsPerDay + seconds} * kNanosPerSecond + get(kFraction, 0);
  // A field that was out of range does not read back. As in Hive, a zone is read and dropped.
  for (size_t i = 0; i < static_cast<size_t>(kZoneHour); ++i) {
    if (fields[i] && fields[i] != SqlFieldOf(static_cast<Field>(i), timestamp)) return std::nullopt;
  }
  return ValidTimestamp(timestamp);
}

}  // namespace colonnade
