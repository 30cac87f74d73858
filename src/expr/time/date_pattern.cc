#include "expr/time/date_pattern.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <span>

#include "base/error.h"
#include "expr/time/civil.h"
#include "types/decimal.h"
#include "types/number.h"

namespace colonnade {
namespace {

using DatePart = DatePattern::Part;

// Each letter, and how often it may be repeated.
constexpr std::pair<char, size_t> kPatternLetters[] = {
    {'G', 5}, {'y', 19}, {'u', 19}, {'Y', 19}, {'D', 3}, {'M', 5}, {'L', 5},  {'d', 2},  {'Q', 5},
    {'q', 5}, {'w', 2},  {'W', 1},  {'E', 5},  {'e', 5}, {'c', 5}, {'F', 1},  {'a', 1},  {'h', 2},
    {'K', 2}, {'k', 2},  {'H', 2},  {'m', 2},  {'s', 2}, {'S', 9}, {'A', 19}, {'n', 19}, {'N', 19},
    {'V', 2}, {'z', 3},  {'O', 4},  {'X', 5},  {'x', 5}, {'Z', 5}};

bool IsZoneLetter(char c) { return c == 'V' || c == 'z' || c == 'O' || c == 'X' || c == 'x'; }

// Gives letters that mean the same one spelling.
DatePart CanonicalPart(char letter, size_t count) {
  const auto width = static_cast<uint8_t>(count);
  if (letter == 'Z')
    return width < 4 ? DatePart{'x', 0, 2} : DatePart{width == 4 ? 'O' : 'X', 0, width};
  if (letter == 'E') return {'e', 0, std::max<uint8_t>(width, 3)};
  const size_t alias = std::string_view("uLqc").find(letter);
  return {alias != std::string_view::npos ? "yMQe"[alias] : letter, 0, width};
}

// A local time, taken apart once for all its fields.
struct LocalFields {
  explicit LocalFields(Int128 local)
      : date(DateOf(local)), nanos(NanosOfDay(local)), civil(CivilOf(date)) {}

  // For a field that has names, its value less FirstValue is a place in NamesOf.
  int64_t operator[](char letter) const {
    const int64_t seconds = nanos / kNanosPerSecond;
    switch (letter) {
      case 'y':
        return int{civil.year()};
      case 'M':
        return unsigned{civil.month()};
      case 'd':
        return unsigned{civil.day()};
      case 'H':
        return seconds / 3600;
      case 'm':
        return seconds / 60 % 60;
      case 's':
        return seconds % 60;
      case 'G':
        return 1;
      case 'Y':
        return kAmericanWeeks.YearOfWeek(date);
      case 'w':
        return kAmericanWeeks.NumberOf(date);
      case 'W':
        return (DayOf(date) + 12 - WeekdayOf(date)) / 7;
      case 'D':
        return DayOfYear(date);
      case 'Q':
        return QuarterOf(date);
      case 'e':
        return WeekdayOf(date) + 1;
      case 'F':
        return (DayOf(date) - 1) % 7 + 1;
      case 'a':
        return seconds / (kSecondsPerDay / 2);
      case 'h':
        return (seconds / 3600 + 11) % 12 + 1;
      case 'K':
        return seconds / 3600 % 12;
      case 'k':
        return (seconds / 3600 + 23) % 24 + 1;
      case 'A':
        return nanos / kNanosPerMilli;
      case 'N':
        return nanos;
      default:
        return nanos % kNanosPerSecond;
    }
  }

  int64_t date;
  int64_t nanos;
  std::chrono::year_month_day civil;
};

int64_t FirstValue(const DatePart& part) { return part.letter == 'a' ? 0 : 1; }

// Empty for a field that is written as a number.
std::span<const std::string_view> NamesOf(const DatePart& part) {
  static constexpr std::string_view kHalves[] = {"AM", "PM"};
  static constexpr std::string_view kEras[] = {"AD", "Anno Domini"};
  static constexpr std::string_view kQuarters[] = {"Q1", "Q2", "Q3", "Q4"};
  static constexpr std::string_view kLongQuarters[] = {"1st quarter", "2nd quarter", "3rd quarter",
                                                       "4th quarter"};
  if (part.letter == 'a') return kHalves;
  if (part.letter == 'G') return std::span(kEras).subspan(part.width == 4 ? 1 : 0, 1);
  if (part.width < 3) return {};
  if (part.letter == 'M') return kMonthNames;
  if (part.letter == 'e') return kDayNames;
  if (part.letter == 'Q') return part.width == 3 ? kQuarters : kLongQuarters;
  return {};
}

std::string_view NameAtWidth(std::string_view name, const DatePart& part) {
  return part.width == 4 ? name : name.substr(0, part.width == 5 ? 1 : 3);
}

bool IsShortYear(const DatePart& part) {
  return part.width == 2 && (part.letter == 'y' || part.letter == 'Y');
}

int64_t FractionUnit(const DatePart& part) {
  return part.letter == 'S' ? static_cast<int64_t>(kPowersOfTen[9 - part.width]) : 1;
}

void AppendOffset(std::string& out, const DatePart& part, int offset) {
  const bool is_named = part.letter == 'O';
  if (is_named) out += "GMT";
  if (offset == 0 && part.letter != 'x') {
    if (!is_named) out += 'Z';
    return;
  }
  out += offset < 0 ? '-' : '+';
  offset = std::abs(offset);
  AppendPaddedField(out, offset / 3600, is_named && part.width == 1 ? 1 : 2);
  const auto append = [&](int field) {
    if (is_named || part.width == 3 || part.width == 5) out += ':';
    AppendPaddedField(out, field, 2);
  };
  if (part.width > 1 || offset % 3600 != 0) append(offset / 60 % 60);
  if ((is_named || part.width > 3) && offset % 60 != 0) append(offset % 60);
}

[[gnu::noinline]] void AppendZonePart(std::string& out, const DatePart& part, const TimeZone& zone,
                                      int64_t seconds) {
  const TimeZone::State state = zone.At(seconds);
  if (part.letter == 'V') {
    out += zone.name();
  } else if (part.letter != 'z') {
    AppendOffset(out, part, state.offset_seconds);
  } else {
    const bool is_word = !state.abbreviation.empty() && absl::ascii_isalpha(state.abbreviation[0]);
    out += is_word && zone.name() != "GMT" ? state.abbreviation : zone.name();
  }
}

void AppendFieldPart(std::string& out, const DatePart& part, int64_t value) {
  if (const auto names = NamesOf(part); !names.empty()) {
    out += NameAtWidth(names[value - FirstValue(part)], part);
  } else {
    if (part.letter == 'S') value /= FractionUnit(part);
    AppendPaddedField(out, IsShortYear(part) ? value % 100 : value, part.width);
  }
}

// In text, the abbreviation of a season's time stands for its whole zone.
const TimeZone* FindZoneInText(std::string_view name) {
  constexpr std::pair<std::string_view, std::string_view> kAbbreviations[] = {
      {"EST EDT", "America/New_York"}, {"CDT", "America/Chicago"}, {"MST MDT", "America/Denver"},
      {"PDT", "America/Los_Angeles"},  {"BST", "Europe/London"},   {"CEST", "Europe/Paris"}};
  for (const auto& [abbreviations, region] : kAbbreviations) {
    if (name.size() >= 3 && (abbreviations.starts_with(name) || abbreviations.ends_with(name))) {
      return TimeZone::Find(region);
    }
  }
  return TimeZone::Find(name);
}

// Reads a text by the parts of a pattern. Copied to try an optional section.
class PatternReader {
 public:
  PatternReader(std::string_view text, const TimeZone& zone) : rest_(text), zone_(&zone) {}

  // Reads up to the end of the section that `parts` starts in.
  bool Read(std::span<const DatePart> parts) {
    for (size_t i = 0; i < parts.size() && parts[i].letter != ']'; ++i) {
      if (parts[i].letter != '[') {
        if (!ReadPart(parts[i], parts.subspan(i + 1))) return false;
        continue;
      }
      if (PatternReader trial = *this; trial.Read(parts.subspan(i + 1))) *this = trial;
      for (int depth = 1; depth > 0 && i + 1 < parts.size();) {
        ++i;
        depth += (parts[i].letter == '[' ? 1 : 0) - (parts[i].letter == ']' ? 1 : 0);
      }
    }
    return true;
  }

  std::optional<Int128> Finish(const TimeZone& session_zone) {
    const std::optional<int64_t> date = ResolveDate();
    if (!rest_.empty() || !date || !ValidDate(*date)) return std::nullopt;
    const Int128 midnight = Int128{*date} * kNanosPerDay;
    if (!Agrees("yMdDQYwWeF", midnight)) return std::nullopt;
    const std::optional<int64_t> nanos = ResolveTime();
    if (!nanos) return session_zone.ToInstant(midnight);
    // 24:00 is the next midnight.
    if (*nanos != kNanosPerDay && !Agrees("HkamsSnAN", midnight + *nanos)) return std::nullopt;
    return Get('h', 0) > 12 ? std::nullopt : std::optional(zone_->ToInstant(midnight + *nanos));
  }

 private:
  static constexpr int64_t kHuge = 1'000'000;

  bool Has(char letter) const { return (present_ >> (letter - 'A') & 1) != 0; }
  int64_t Get(char letter, int64_t absent) const {
    return Has(letter) ? values_[letter - 'A'] : absent;
  }
  // A value that is too large for its field stays too large, but cannot overflow.
  int64_t Small(char letter) const { return std::min(Get(letter, 0), kHuge); }

  bool Set(char letter, int64_t value) {
    if (Get(letter, value) != value) return false;
    present_ |= uint64_t{1} << (letter - 'A');
    values_[letter - 'A'] = value;
    return true;
  }

  bool ReadPart(const DatePart& part, std::span<const DatePart> following) {
    if (part.padding > 0) rest_ = absl::StripLeadingAsciiWhitespace(rest_);
    if (part.letter == 0) return Take({&part.literal, 1});
    if (IsZoneLetter(part.letter)) return ReadZone();
    const std::span<const std::string_view> names = NamesOf(part);
    for (size_t i = 0; i < names.size(); ++i) {
      if (Take(NameAtWidth(names[i], part))) return Set(part.letter, i + FirstValue(part));
    }
    return names.empty() && ReadNumber(part, following);
  }

  bool Take(std::string_view wanted) {
    if (!absl::StartsWithIgnoreCase(rest_, wanted)) return false;
    rest_.remove_prefix(wanted.size());
    return true;
  }

  bool ReadZone() {
    const auto in_name = [](char c) {
      return absl::ascii_isalnum(c) || absl::StrContains("_/+-:", c);
    };
    const std::string_view name(rest_.begin(), std::ranges::find_if_not(rest_, in_name));
    rest_.remove_prefix(name.size());
    zone_ = FindZoneInText(name);
    return zone_ != nullptr;
  }

  // A field of one letter takes all the digits that those right after it leave.
  bool ReadNumber(const DatePart& part, std::span<const DatePart> following) {
    auto count = static_cast<size_t>(std::ranges::find_if_not(rest_, IsDigit) - rest_.begin());
    const bool is_fixed =
        part.letter == 'S' || (part.width > 1 && !(part.letter == 'y' && part.width == 3));
    for (const DatePart& next : following) {
      if (is_fixed || !absl::ascii_isalpha(next.letter) || IsZoneLetter(next.letter) ||
          !NamesOf(next).empty()) {
        break;
      }
      count -= std::min<size_t>(count, next.width);
    }
    if (count < part.width) return false;
    if (is_fixed) count = part.width;
    const std::optional<int64_t> value = ParseInteger(rest_.substr(0, count));
    rest_.remove_prefix(count);
    return value &&
           Set(part.letter, IsShortYear(part) ? 2000 + *value : *value * FractionUnit(part));
  }

  std::optional<int64_t> ResolveDate() {
    if (Small('y') > 9999 || Small('Y') > 9999) return std::nullopt;
    if (Has('y') && Has('M') && Has('d')) {
      if (Small('M') < 1 || Small('M') > 12 || Small('d') > 31) return std::nullopt;
      const int64_t first = StartOfMonth(Small('y'), Small('M'));
      // As in Java, 30 February is the last of February.
      const int64_t day = std::min(Small('d'), EndOfMonth(first) - first + 1);
      values_['d' - 'A'] = day;
      return first + day - 1;
    }
    if (Has('y') && Has('D')) return StartOfMonth(Small('y'), 1) + Small('D') - 1;
    if (!Has('Y') || !Has('w') || !Has('e')) return std::nullopt;
    return kAmericanWeeks.Date(Small('Y'), Small('w'), Small('e') - 1);
  }

  std::optional<int64_t> ResolveTime() const {
    if (Has('N')) return std::min(Get('N', 0), kNanosPerDay + 1);
    if (Has('A')) return std::min(Get('A', 0), kNanosPerDay / kNanosPerMilli + 1) * kNanosPerMilli;
    int64_t hour = Has('H') ? Small('H') : Small('k') % 24;
    if (!Has('H') && !Has('k')) {
      if (!Has('a') || !(Has('h') || Has('K'))) return std::nullopt;
      hour = (Has('h') ? Small('h') % 12 : Small('K')) + 12 * Small('a');
    }
    return ((hour * 60 + Small('m')) * 60 + Small('s')) * kNanosPerSecond +
           std::min(Get('S', Get('n', 0)), kNanosPerSecond);
  }

  // A field that was out of range, or at odds with another, does not read back.
  bool Agrees(std::string_view letters, Int128 local) const {
    const LocalFields fields(local);
    return std::ranges::all_of(letters, [&](char c) { return !Has(c) || Get(c, 0) == fields[c]; });
  }

  std::string_view rest_;
  const TimeZone* zone_;
  uint64_t present_ = 0;  // A bit for each letter from A.
  std::array<int64_t, 'z' - 'A' + 1> values_ = {};
};

}  // namespace

DatePattern::DatePattern(std::string_view pattern) {
  constexpr size_t kLongestPattern = 1000;
  if (pattern.size() > kLongestPattern) {
    Fail(ErrorCode::kLimit, "A date pattern may have at most {} bytes", kLongestPattern);
  }
  bool quoted = false;
  uint8_t padding = 0;
  for (size_t i = 0; i < pattern.size(); ++i) {
    const char c = pattern[i];
    if (pattern.substr(i).starts_with("''")) {
      parts_.push_back({.literal = pattern[i++]});
    } else if (c == '\'') {
      quoted = !quoted;
    } else if (!quoted && (c == '[' || c == ']')) {
      parts_.push_back({.letter = c});
    } else if (quoted || !absl::ascii_isalpha(c)) {
      parts_.push_back({.literal = c});
    } else {
      const std::string_view run = pattern.substr(i, pattern.find_first_not_of(c, i) - i);
      i += run.size() - 1;
      if (c == 'p') {
        padding = static_cast<uint8_t>(run.size());
        continue;
      }
      const auto* known = std::ranges::find(kPatternLetters, c, &std::pair<char, size_t>::first);
      if (known == std::end(kPatternLetters) || run.size() > known->second) {
        Fail(run == "zzzz" ? ErrorCode::kUnsupported : ErrorCode::kInvalid,
             "`{}` in the date pattern '{}' is not supported. Put plain letters in single quotes",
             run, pattern);
      }
      parts_.emplace_back(CanonicalPart(c, run.size())).padding = std::exchange(padding, 0);
    }
  }
}

[[gnu::flatten]] void DatePattern::Format(std::string& out, Int128 local, const TimeZone& zone,
                                          std::optional<int64_t> instant_seconds) const {
  const LocalFields fields(local);
  for (const Part& part : parts_) {
    if (part.letter == 0) out += part.literal;
    if (part.letter == 0 || part.letter == '[' || part.letter == ']') continue;
    const size_t start = out.size();
    if (IsZoneLetter(part.letter)) {
      if (!instant_seconds) instant_seconds = SecondsOf(zone.ToInstant(local));
      AppendZonePart(out, part, zone, *instant_seconds);
    } else {
      AppendFieldPart(out, part, fields[part.letter]);
    }
    if (out.size() - start < part.padding)
      out.insert(start, part.padding - (out.size() - start), ' ');
  }
}

std::optional<Int128> DatePattern::Parse(std::string_view text, const TimeZone& zone) const {
  PatternReader reader(text, zone);
  return reader.Read(parts_) ? reader.Finish(zone) : std::nullopt;
}

}  // namespace colonnade
