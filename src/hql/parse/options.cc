#include "hql/parse/options.h"

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "absl/strings/str_split.h"
#include "hql/parse/fault.h"
#include "types/calendar.h"

namespace colonnade::hql {

using Form = OptionSpec::Form;

const std::array<OptionSpec, 10> kOptionSpecs = {{
    {Option::kGroupCommitInterval, "GROUP_COMMIT_INTERVAL", "GroupCommitInterval", Level::kTable,
     Form::kNumber},
    {Option::kReplication, "REPLICATION", "Replication", Level::kGroup, Form::kNumber},
    {Option::kBlockSize, "BLOCKSIZE", "BlockSize", Level::kGroup, Form::kNumber},
    {Option::kCompressor, "COMPRESSOR", "Compressor", Level::kGroup, Form::kText,
     "none|snappy|zlib|lzo|quicklz|bmz"},
    {Option::kBloomFilter, "BLOOMFILTER", "BloomFilter", Level::kGroup, Form::kText,
     "rows|rows+cols|none"},
    {Option::kInMemory, "IN_MEMORY", "InMemory", Level::kGroup, Form::kSwitch},
    {Option::kMaxVersions, "MAX_VERSIONS", "MaxVersions", Level::kFamily, Form::kNumber},
    {Option::kTtl, "TTL", "ttl", Level::kFamily, Form::kDuration},
    {Option::kTimeOrder, "TIME_ORDER", "TimeOrder", Level::kFamily, Form::kOrder},
    {Option::kCounter, "COUNTER", "Counter", Level::kFamily, Form::kSwitch},
}};

namespace {

int64_t ParseUnit(Scanner& in) {
  constexpr std::array<std::pair<std::string_view, int64_t>, 6> kUnits = {{
      {"SECOND", 1},
      {"MINUTE", 60},
      {"HOUR", 3'600},
      {"DAY", kSecondsPerDay},
      {"WEEK", 7 * kSecondsPerDay},
      {"MONTH", 30 * kSecondsPerDay},
  }};
  for (const auto& [name, seconds] : kUnits) {
    if (in.Accept(name) || in.Accept(fmt::format("{}S", name))) return seconds;
  }
  return 1;
}

int64_t ParseDuration(Scanner& in) {
  // As many as 64 bits of nanoseconds hold.
  constexpr int64_t kMaxSeconds = std::numeric_limits<int64_t>::max() / kNanosPerSecond;
  in.Accept("=");
  const Scanner start = in;
  const Billionths amount = in.Decimal("TTL", kMaxSeconds - 1);
  const Int128 seconds = Int128{amount} * ParseUnit(in) / kNanosPerSecond;
  if (seconds > kMaxSeconds || (seconds == 0 && amount != 0)) {
    start.Reject("a TTL must lie between 1 second and 292 years, or be 0 for none");
  }
  return static_cast<int64_t>(seconds);
}

std::string ParseChoice(Scanner& in, const OptionSpec& spec) {
  in.Accept("=");
  const Scanner start = in;
  std::string text = in.String(fmt::format("the value of {}", spec.keyword));
  const std::vector<std::string_view> choices = absl::StrSplit(spec.choices, '|');
  if (std::ranges::find(choices, text.substr(0, text.find(' '))) == choices.end() ||
      text.find_first_of("\"\\") != std::string::npos) {
    start.Expected(fmt::format("\"{} [arguments]\"", spec.choices));
  }
  return text;
}

}  // namespace

std::string ParseOptionValue(Scanner& in, const OptionSpec& spec) {
  switch (spec.form) {
    case Form::kNumber:
      return std::to_string(in.Number(spec.keyword, std::numeric_limits<int32_t>::max()));
    case Form::kText:
      return ParseChoice(in, spec);
    case Form::kSwitch:
      return in.Switch() ? "true" : "false";
    case Form::kDuration:
      return std::to_string(ParseDuration(in));
    case Form::kOrder:
      break;
  }
  in.Accept("=");
  if (in.Accept("ASC") || in.Accept("ASCENDING")) return "asc";
  if (in.Accept("DESC") || in.Accept("DESCENDING")) return "desc";
  in.Expected("ASC or DESC");
}

Options ParseOptions(Scanner& in, Level level) {
  Options options;
  while (true) {
    const Scanner start = in;
    const auto* spec = std::ranges::find_if(kOptionSpecs, [&](const OptionSpec& candidate) {
      return in.Accept(candidate.keyword) ||
             (candidate.option == Option::kMaxVersions && in.Accept("REVS"));
    });
    if (spec == kOptionSpecs.end()) return options;
    if (spec->level > level) {
      start.Reject(fmt::format("{} is an option of {}", spec->keyword,
                               spec->level == Level::kGroup ? "an access group" : "the table"));
    }
    if (!options.emplace(spec->option, ParseOptionValue(in, *spec)).second) {
      start.Reject(fmt::format("{} is given twice", spec->keyword));
    }
  }
}

std::string FormatOptions(const Options& options) {
  std::string text;
  for (const auto& [option, value] : options) {
    const OptionSpec& spec = SpecOf(option);
    text +=
        fmt::format(" {0} {2}{1}{2}", spec.keyword, value, spec.form == Form::kText ? "\"" : "");
  }
  return text;
}

}  // namespace colonnade::hql
