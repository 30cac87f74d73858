#include "service/log.h"

#include <fmt/chrono.h>

#include <array>
#include <cstdio>

#include "types/json_string.h"

namespace colonnade {

std::string JsonString(std::string_view text) {
  std::string json;
  AppendUtf8JsonString(json, text);
  return json;
}

void Log::Write(Level level, std::string_view event, Fields fields) const {
  if (level < least_) return;
  const auto now = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  std::string line = fmt::format(R"({{"time":"{:%FT%T}Z","level":"{}","event":{})", now,
                                 kLevelNames[static_cast<size_t>(level)], JsonString(event));
  for (const auto& [name, value] : fields) {
    line += fmt::format(",{}:{}", JsonString(name), JsonString(value));
  }
  line += "}\n";
  std::fwrite(line.data(), 1, line.size(), stderr);
}

}  // namespace colonnade
