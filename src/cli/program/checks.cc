#include "cli/program/checks.h"

#include <fmt/ranges.h>

#include "absl/strings/numbers.h"
#include "base/error.h"
#include "base/file_url.h"

namespace colonnade {

CLI::Validator OneOf(const std::vector<std::string>& words) {
  const auto check = [words](const std::string& text) {
    const bool fits = std::ranges::count(words, text) > 0;
    return fits ? "" : fmt::format("give one of {}, not '{}'", fmt::join(words, ", "), text);
  };
  return {check, ""};
}

CLI::Validator Between(uint64_t least, uint64_t most) {
  const auto check = [=](const std::string& text) {
    uint64_t number = 0;
    const bool fits = absl::SimpleAtoi(text, &number) && least <= number && number <= most;
    return fits ? "" : fmt::format("give a number from {} to {}, not '{}'", least, most, text);
  };
  return {check, ""};
}

CLI::Validator SizeInBytes() {
  const auto convert = [units = CLI::AsSizeValue(/*kb_is_1000=*/true)](std::string& text) {
    try {
      return units(text);
    } catch (const CLI::ValidationError&) {
      return std::string("give a size, such as 500MB or 1GiB");
    }
  };
  return {convert, ""};
}

CLI::Validator LocalPath() {
  const auto convert = [](std::string& text) -> std::string {
    try {
      text = std::string(PathOfFileUrl(text).value_or(text));
    } catch (const Error& error) {
      return error.what();
    }
    return text.empty() || text.find("://") != std::string::npos ? "give a local path" : "";
  };
  return {convert, ""};
}

}  // namespace colonnade
