#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <utility>

namespace colonnade {

// Writes events to standard error, each as one line of JSON. Thread-safe.
class Log {
 public:
  enum class Level : uint8_t { kDebug, kInfo, kWarning, kError };
  using Fields = std::initializer_list<std::pair<std::string_view, std::string_view>>;

  explicit Log(Level least) : least_(least) {}

  void Write(Level level, std::string_view event, Fields fields = {}) const;

 private:
  Level least_;
};

}  // namespace colonnade
