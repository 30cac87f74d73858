#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "hql/parse/scanner.h"

namespace colonnade::hql {

// In the order in which they are printed.
enum class Option : uint8_t {
  kGroupCommitInterval,
  kReplication,
  kBlockSize,
  kCompressor,
  kBloomFilter,
  kInMemory,
  kMaxVersions,
  kTtl,
  kTimeOrder,
  kCounter,
};

// An option may also be given at a wider level than its own, as a default.
enum class Level : uint8_t { kFamily, kGroup, kTable };

struct OptionSpec {
  enum class Form : uint8_t { kNumber, kText, kSwitch, kDuration, kOrder };

  Option option;
  std::string_view keyword;
  std::string_view xml_name;
  Level level;
  Form form;
  // Of a text: what its first word may be, with `|` between.
  std::string_view choices = {};
};

extern const std::array<OptionSpec, 10> kOptionSpecs;

inline const OptionSpec& SpecOf(Option option) { return kOptionSpecs[static_cast<size_t>(option)]; }

// Each value has one spelling: a number (of seconds, for TTL), `true`, `false`, `asc`, `desc`, or
// a text without its quotes.
using Options = std::map<Option, std::string>;

// Reads as many options as there are, of those allowed at `level`.
Options ParseOptions(Scanner& in, Level level);
// Reads what follows the option's keyword.
std::string ParseOptionValue(Scanner& in, const OptionSpec& spec);

// As ParseOptions reads them, each after a space.
std::string FormatOptions(const Options& options);

}  // namespace colonnade::hql
