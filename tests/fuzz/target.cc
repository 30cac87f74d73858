#include "fuzz/target.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_split.h>

#include <array>
#include <filesystem>

#include "base/file.h"

namespace colonnade::fuzz {
namespace {

std::vector<std::string> PartsOfFile(std::string_view folder, const Target& target,
                                     std::string_view separator) {
  const auto path =
      std::filesystem::path(FUZZ_FOLDER) / folder / fmt::format("{}.txt", target.name);
  if (!std::filesystem::exists(path)) return {};
  return absl::StrSplit(MappedFile(path).bytes(), separator, absl::SkipEmpty());
}

}  // namespace

std::span<const Target* const> Targets() {
  static constexpr std::array kAll = {&kHiveQl, &kHql,     &kShell,   &kFilter,
                                      &kRow,    &kSegment, &kProtocol};
  return kAll;
}

std::vector<std::string> SeedsOf(const Target& target) {
  std::vector<std::string> seeds =
      target.encode_seeds != nullptr ? target.encode_seeds() : PartsOfFile("seeds", target, "\n\n");
  for (const std::string& line : PartsOfFile("findings", target, "\n")) {
    if (line.starts_with('#')) continue;
    Require(absl::Base64Unescape(line, &seeds.emplace_back()), "a finding is in Base64");
  }
  return seeds;
}

std::vector<std::string> LinesOf(std::string_view script) {
  std::vector<std::string> lines = absl::StrSplit(script, '\n');
  for (std::string& line : lines) line += '\n';
  return lines;
}

}  // namespace colonnade::fuzz
