#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace colonnade {

// In quotes. Bytes that are not UTF-8 become U+FFFD.
std::string JsonString(std::string_view text);

// Writes events to standard error, each as one line of JSON. Thread-safe.
class Log {
 public:
  enum class Level : uint8_t { kDebug, kInfo, kWarning, kError };
  static constexpr std::array<std::string_view, 4> kLevelNames = {"debug", "info", "warning",
                                                                  "error"};
  using Fields = std::initializer_list<std::pair<std::string_view, std::string_view>>;

  explicit Log(Level least) : least_(least) {}

  void Write(Level level, std::string_view event, Fields fields = {}) const;

 private:
  Level least_;
};

}  // namespace colonnade
