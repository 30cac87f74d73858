#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "absl/time/time.h"

#include "hbase_rules/names.h"

namespace colonnade::hbase {

struct Settings {
  std::string_view version;
  // Shows what each command returns, and leaves line numbers out of errors.
  bool at_prompt = false;
  // Prints timestamps as local time, where the default is milliseconds.
  bool iso_times = false;
  absl::TimeZone zone = absl::LocalTimeZone();
};

// Where a command's text goes.
struct Console {
  std::function<void(std::string_view text)> write;
  std::function<void(std::string_view line)> warn;
  // Of the terminal, or 0 if output is piped.
  size_t width = 0;
};

// `format` is strftime's, with %E3S for seconds to the millisecond.
std::string LocalTime(std::string_view format, int64_t millis, absl::TimeZone zone);

// Buffers lines in the HBase shell's layout.
class Output {
 public:
  explicit Output(const Console& console) : console_(console) {}

  void Line(std::string_view text);
  // Two columns. On a terminal the first takes a quarter of the width, and both wrap.
  void Heading(std::string_view left, std::string_view right);
  void Row(std::string_view left, std::string_view right);
  void RowCount(uint64_t rows);

  void Warn(std::string_view line) const { console_.warn(line); }
  void Flush();

 private:
  void Wrapped(std::string_view indent, std::string_view left, std::string_view right);

  const Console& console_;
  std::string buffer_;
};

}  // namespace colonnade::hbase
