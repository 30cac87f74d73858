#include "sql/statements/settings.h"

#include <charconv>
#include <optional>

#include "base/error.h"
#include "sql/parse/names.h"
#include "sql/plan/pinned_tables.h"
#include "streams/table_splits.h"
#include "types/time_zone.h"

namespace colonnade {
namespace {

constexpr std::string_view kRepeatableRead = "colonnade.repeatable.read";

std::string_view WithoutConfPrefix(std::string_view name) {
  constexpr std::string_view kPrefix = "hiveconf:";
  return name.starts_with(kPrefix) ? name.substr(kPrefix.size()) : name;
}

std::optional<size_t> ReadCount(std::string_view text) {
  size_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  return error == std::errc() && end == text.end() ? std::optional(count) : std::nullopt;
}

const TimeZone& ZoneOfSetting(std::string_view value) {
  return value.empty() || SameName(value, "local") ? TimeZone::OfProcess()
                                                   : TimeZone::Require(value);
}

void Check(std::string_view name, const std::string& value) {
  if (name == "colonnade.engine") {
    if (!SameName(value, "auto") && !SameName(value, "duckdb")) {
      Fail(ErrorCode::kInvalid, "colonnade.engine must be auto or duckdb, not '{:.40}'", value);
    }
  } else if (name == "colonnade.threads") {
    if (!ReadCount(value)) {
      Fail(ErrorCode::kInvalid, "colonnade.threads must be a count, or 0 for all, not '{:.40}'",
           value);
    }
  } else if (name == kRepeatableRead) {
    if (!SameName(value, "true") && !SameName(value, "false")) {
      Fail(ErrorCode::kInvalid, "{} must be true or false, not '{:.40}'", name, value);
    }
  } else if (SameName(name.substr(0, 10), "colonnade.") && name != kSplitSetting) {
    Fail(ErrorCode::kNotFound,
         "There is no setting '{:.80}'. Ours are colonnade.engine, {}, {} and colonnade.threads",
         name, kRepeatableRead, kSplitSetting);
  } else if (name == "hive.local.time.zone") {
    ZoneOfSetting(value);
  } else if (name == "hive.default.nulls.last" && !SameName(value, "true")) {
    Fail(ErrorCode::kUnsupported, "Changing {} is not supported yet", name);
  } else if (name.empty()) {
    Fail(ErrorCode::kInvalid, "SET needs a name before the =");
  }
}

}  // namespace

void Settings::Set(std::string_view name, const std::string& value) {
  name = WithoutConfPrefix(name);
  Check(name, value);
  values_.insert_or_assign(std::string(name), value);
  if (name == kRepeatableRead) {
    pinned_ = Is(name, "true") ? std::make_shared<PinnedTables>() : nullptr;
  }
}

void Settings::Reset() {
  std::erase_if(values_, [](const auto& entry) { return !entry.first.starts_with("hivevar:"); });
  values_.merge(Defaults());
  pinned_.reset();
}

const std::string* Settings::Find(std::string_view name) const {
  const auto found = values_.find(WithoutConfPrefix(name));
  return found == values_.end() ? nullptr : &found->second;
}

size_t Settings::threads() const { return ReadCount(*Find("colonnade.threads")).value_or(0); }

const TimeZone& Settings::time_zone() const {
  const std::string* name = Find("hive.local.time.zone");
  return name != nullptr ? ZoneOfSetting(*name) : TimeZone::OfProcess();
}

bool Settings::Is(std::string_view name, std::string_view value) const {
  const std::string* found = Find(name);
  return found != nullptr && SameName(*found, value);
}

}  // namespace colonnade
