#include "hql/parse/times.h"

#include <fmt/chrono.h>

#include <ctime>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "types/calendar.h"

namespace colonnade::hql {
namespace {

constexpr size_t kFractionDigits = 9;

// Takes up to `most` digits off the front of `text`, and returns -1 if there are under `least`.
int TakeNumber(std::string_view& text, size_t least, size_t most) {
  int number = 0;
  size_t count = 0;
  for (; count < most && count < text.size() && absl::ascii_isdigit(text[count]); ++count) {
    number = number * 10 + (text[count] - '0');
  }
  text.remove_prefix(count);
  return count < least ? -1 : number;
}

int TakeField(std::string_view& text, std::string_view separator) {
  return absl::ConsumePrefix(&text, separator) ? TakeNumber(text, 1, 2) : -1;
}

// Digits past the ninth are dropped.
int TakeFraction(std::string_view& text) {
  const size_t before = text.size();
  int nanos = TakeNumber(text, 1, kFractionDigits);
  for (size_t digits = before - text.size(); digits < kFractionDigits; ++digits) nanos *= 10;
  while (!text.empty() && absl::ascii_isdigit(text.front())) text.remove_prefix(1);
  return nanos;
}

int64_t AskZone(Zone zone, int64_t date, int64_t second_of_day) {
  const auto as_if_utc = static_cast<time_t>(date * kSecondsPerDay + second_of_day);
  if (zone) return absl::ToUnixSeconds(zone->At(absl::CivilSecond() + as_if_utc).pre);
  std::tm civil{};
  ::gmtime_r(&as_if_utc, &civil);
  civil.tm_isdst = -1;
  return std::mktime(&civil);
}

// mktime takes a lock and may look at a file, which a load cannot afford for each line.
int64_t LocalSeconds(Zone zone, int64_t date, int64_t second_of_day) {
  // Holds nothing for a day on which the clocks change.
  thread_local absl::flat_hash_map<int64_t, std::optional<int64_t>> midnights;
  thread_local Zone zone_of_midnights;
  if (std::exchange(zone_of_midnights, zone) != zone) midnights.clear();
  const auto [entry, is_new] = midnights.try_emplace(date);
  std::optional<int64_t>& midnight = entry->second;
  if (is_new) {
    const int64_t first = AskZone(zone, date, 0);
    if (AskZone(zone, date + 1, 0) - first == kSecondsPerDay) midnight = first;
  }
  return midnight ? *midnight + second_of_day : AskZone(zone, date, second_of_day);
}

}  // namespace

std::optional<int64_t> ParseTime(std::string_view text, Zone zone) {
  const int year = TakeNumber(text, 4, 4);
  const int month = TakeField(text, "-");
  const int day = TakeField(text, "-");
  if (year < 1678 || year > 2261 || month < 0 || day < 0) return std::nullopt;
  const auto civil = std::chrono::year(year) / month / day;

  int hour = 0;
  int minute = 0;
  int second = 0;
  int nanos = 0;
  if (!text.empty()) {
    hour = TakeField(text, text.front() == 'T' ? "T" : " ");
    minute = TakeField(text, ":");
    if (!text.empty()) second = TakeField(text, ":");
    if (absl::ConsumePrefix(&text, ".")) {
      nanos = TakeFraction(text);
    } else if (absl::ConsumePrefix(&text, ":")) {
      nanos = TakeNumber(text, 1, kFractionDigits);
    }
  }
  const auto below = [](int number, int limit) { return number >= 0 && number < limit; };
  if (!text.empty() || !civil.ok() || !below(hour, 24) || !below(minute, 60) ||
      !below(second, 60) || nanos < 0) {
    return std::nullopt;
  }
  return LocalSeconds(zone, DateOf(civil), (hour * 60 + minute) * 60 + second) * kNanosPerSecond +
         nanos;
}

std::string_view TimePrinter::Print(int64_t nanos) {
  int64_t second = nanos / kNanosPerSecond;
  int64_t fraction = nanos % kNanosPerSecond;
  if (fraction < 0) {
    --second;
    fraction += kNanosPerSecond;
  }
  if (second != second_) {
    second_ = second;
    const auto instant = static_cast<time_t>(second);
    std::tm civil{};
    if (zone_) {
      civil = absl::ToTM(absl::FromTimeT(instant), *zone_);
    } else {
      ::localtime_r(&instant, &civil);
    }
    text_ = fmt::format("{:%F %T}.000000000", civil);
  }
  for (size_t place = 1; place <= kFractionDigits; ++place, fraction /= 10) {
    text_[text_.size() - place] = static_cast<char>('0' + fraction % 10);
  }
  return text_;
}

}  // namespace colonnade::hql
