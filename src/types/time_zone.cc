#include "types/time_zone.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>
#include <absl/time/time.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <mutex>
#include <utility>

#include "base/error.h"
#include "types/calendar.h"
#include "types/number.h"

namespace colonnade {
namespace {

// The names of java.time.ZoneId.SHORT_IDS.
constexpr std::pair<std::string_view, std::string_view> kShortZoneNames[] = {
    {"ACT", "Australia/Darwin"},
    {"AET", "Australia/Sydney"},
    {"AGT", "America/Argentina/Buenos_Aires"},
    {"ART", "Africa/Cairo"},
    {"AST", "America/Anchorage"},
    {"BET", "America/Sao_Paulo"},
    {"BST", "Asia/Dhaka"},
    {"CAT", "Africa/Harare"},
    {"CNT", "America/St_Johns"},
    {"CST", "America/Chicago"},
    {"CTT", "Asia/Shanghai"},
    {"EAT", "Africa/Addis_Ababa"},
    {"ECT", "Europe/Paris"},
    {"EST", "-05:00"},
    {"HST", "-10:00"},
    {"IET", "America/Indiana/Indianapolis"},
    {"IST", "Asia/Kolkata"},
    {"JST", "Asia/Tokyo"},
    {"MIT", "Pacific/Apia"},
    {"MST", "-07:00"},
    {"NET", "Asia/Yerevan"},
    {"NST", "Pacific/Auckland"},
    {"PLT", "Asia/Karachi"},
    {"PNT", "America/Phoenix"},
    {"PRT", "America/Puerto_Rico"},
    {"PST", "America/Los_Angeles"},
    {"SST", "Pacific/Guadalcanal"},
    {"VST", "Asia/Ho_Chi_Minh"},
};

class LoadedZone final : public TimeZone {
 public:
  LoadedZone(std::string name, absl::TimeZone rules) : name_(std::move(name)), rules_(rules) {}

  const std::string& name() const override { return name_; }
  State At(int64_t instant_seconds) const override {
    const absl::TimeZone::CivilInfo info = rules_.At(absl::FromUnixSeconds(instant_seconds));
    return {info.offset, info.is_dst, info.zone_abbr};
  }
  Int128 ToInstant(Int128 local) const override {
    const int64_t seconds = SecondsOf(local);
    const absl::Time instant = rules_.At(absl::CivilSecond(1970) + seconds).pre;
    return local + (absl::ToUnixSeconds(instant) - seconds) * Int128{kNanosPerSecond};
  }

 private:
  std::string name_;
  absl::TimeZone rules_;
};

// `+1`, `+01`, `+1:00` or `+0100`, in minutes.
std::optional<int> ParseZoneOffset(std::string_view text) {
  const int sign = absl::ConsumePrefix(&text, "-") ? -1 : absl::ConsumePrefix(&text, "+") ? 1 : 0;
  std::string digits(text);
  if (digits.size() > 3 && digits[digits.size() - 3] == ':') digits.erase(digits.size() - 3, 1);
  int number = 0;
  if (sign == 0 || digits.size() > 4 || !std::ranges::all_of(digits, IsDigit) ||
      !absl::SimpleAtoi(digits, &number)) {
    return std::nullopt;
  }
  if (digits.size() <= 2) number *= 100;
  if (number % 100 >= 60 || number > 1800) return std::nullopt;
  return sign * (number / 100 * 60 + number % 100);
}

std::optional<absl::TimeZone> LoadZoneRules(std::string_view name) {
  for (const auto& [short_name, full_name] : kShortZoneNames) {
    if (name == short_name) name = full_name;
  }
  std::string_view offset = name;
  const bool names_utc = absl::ConsumePrefix(&offset, "GMT") ||
                         absl::ConsumePrefix(&offset, "UTC") || absl::ConsumePrefix(&offset, "UT");
  if (name == "Z" || (names_utc && offset.empty())) return absl::UTCTimeZone();
  if (const auto minutes = ParseZoneOffset(offset)) return absl::FixedTimeZone(*minutes * 60);
  // The library would open any other name as a path, and it remembers each name that it is asked.
  const auto is_region_byte = [](char c) {
    return absl::ascii_isalnum(c) || c == '/' || c == '_' || c == '-' || c == '+';
  };
  constexpr size_t kLongestRegion = 40;
  if (name.empty() || name.size() > kLongestRegion || !absl::ascii_isupper(name.front()) ||
      !std::ranges::all_of(name, is_region_byte) || name.find("//") != std::string_view::npos) {
    return std::nullopt;
  }
  absl::TimeZone rules;
  return absl::LoadTimeZone(name, &rules) ? std::optional(rules) : std::nullopt;
}

std::string NameOfProcessZone() {
  const char* variable = std::getenv("TZ");
  std::error_code ignored;
  const std::string path = variable != nullptr
                               ? std::string(absl::StripPrefix(variable, ":"))
                               : std::filesystem::read_symlink("/etc/localtime", ignored).string();
  constexpr std::string_view kFolder = "zoneinfo/";
  const size_t folder = path.find(kFolder);
  if (folder != std::string::npos) return path.substr(folder + kFolder.size());
  return path.empty() ? absl::LocalTimeZone().name() : path;
}

class ZonedRows final : public BatchSource {
 public:
  ZonedRows(const TimeZone& zone, std::unique_ptr<BatchSource> rows)
      : zone_(zone), rows_(std::move(rows)) {}

  std::optional<Batch> Next() override {
    std::optional<Batch> batch = rows_->Next();
    if (!batch) return batch;
    for (Vector& column : batch->columns) {
      if (column.type().Contains(TypeId::kTimestampLocal)) {
        column = column.As(ShownIn(zone_, column.type()));
      }
    }
    return batch;
  }

 private:
  const TimeZone& zone_;
  std::unique_ptr<BatchSource> rows_;
};

}  // namespace

const TimeZone* TimeZone::Find(std::string_view name) {
  // A column of names mostly repeats one.
  thread_local const TimeZone* last = nullptr;
  if (last != nullptr && last->name() == name) return last;
  static std::mutex mutex;
  static std::map<std::string, LoadedZone, std::less<>> zones;  // Guarded by mutex.
  const std::scoped_lock lock(mutex);
  auto found = zones.find(name);
  if (found == zones.end()) {
    const std::optional<absl::TimeZone> rules = LoadZoneRules(name);
    if (!rules) return nullptr;
    found = zones.try_emplace(std::string(name), std::string(name), *rules).first;
  }
  return last = &found->second;
}

const TimeZone& TimeZone::Require(std::string_view name) {
  const TimeZone* zone = Find(name);
  if (zone == nullptr) {
    Fail(ErrorCode::kInvalid, "Unknown time zone '{:.80}'. Write it like 'Europe/Paris' or 'GMT+1'",
         name);
  }
  return *zone;
}

const TimeZone& TimeZone::OfProcess() {
  static const LoadedZone zone(NameOfProcessZone(), absl::LocalTimeZone());
  return zone;
}

std::optional<Int128> TimeZone::ToLocal(Int128 instant) const {
  // An instant up to a day outside the calendar may be inside it here.
  if (!ValidTimestamp(instant + (instant < 0 ? kNanosPerDay : -kNanosPerDay))) return std::nullopt;
  return ValidTimestamp(instant + At(SecondsOf(instant)).offset_seconds * Int128{kNanosPerSecond});
}

std::optional<Int128> ParseInstant(std::string_view text, const TimeZone& zone) {
  text = TrimBlanks(text);
  size_t end = std::min(text.find_first_not_of("0123456789-"), text.size());
  if (end + 1 < text.size() && (text[end] == ' ' || text[end] == 'T') && IsDigit(text[end + 1])) {
    end = std::min(text.find_first_not_of("0123456789:.", end + 1), text.size());
  }
  const std::optional<Int128> local = ParseTimestamp(text.substr(0, end));
  if (!local) return std::nullopt;
  const TimeZone* named = end == text.size() ? &zone : TimeZone::Find(TrimBlanks(text.substr(end)));
  return named != nullptr ? std::optional(named->ToInstant(*local)) : std::nullopt;
}

void AppendInstant(std::string& out, Int128 instant, const TimeZone& zone) {
  AppendTimestamp(out,
                  instant + zone.At(SecondsOf(instant)).offset_seconds * Int128{kNanosPerSecond});
  out += instant % kNanosPerSecond == 0 ? ".0 " : " ";
  out += zone.name();
}

Type ShownIn(const TimeZone& zone, Type type) {
  if (type.id == TypeId::kTimestampLocal) type.zone = &zone;
  if (!type.is_nested() || !type.Contains(TypeId::kTimestampLocal)) return type;
  std::vector<Field> fields = *type.fields;
  for (Field& field : fields) field.type = ShownIn(zone, field.type);
  return Type::Nested(type.id, std::move(fields));
}

std::unique_ptr<BatchSource> ShownIn(const TimeZone& zone, std::unique_ptr<BatchSource> rows) {
  return std::make_unique<ZonedRows>(zone, std::move(rows));
}

}  // namespace colonnade
