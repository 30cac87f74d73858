#include "hbase_shell/output.h"

#include <fmt/format.h>

#include <iterator>

namespace colonnade::hbase {
namespace {

constexpr size_t kBufferBytes = 64 << 10;
constexpr size_t kMinWrappedWidth = 20;

std::string_view TakeUpTo(std::string_view& text, size_t count) {
  const std::string_view taken = text.substr(0, count);
  text.remove_prefix(taken.size());
  return taken;
}

}  // namespace

std::string LocalTime(std::string_view format, int64_t millis, absl::TimeZone zone) {
  return absl::FormatTime(format, absl::FromUnixMillis(millis), zone);
}

void Output::Line(std::string_view text) {
  buffer_.append(text) += '\n';
  if (buffer_.size() >= kBufferBytes) Flush();
}

void Output::Heading(std::string_view left, std::string_view right) {
  if (console_.width >= kMinWrappedWidth) {
    Wrapped("", left, right);
  } else {
    Line(fmt::format("{}  {}", left, right));
  }
}

void Output::Row(std::string_view left, std::string_view right) {
  if (console_.width >= kMinWrappedWidth) {
    Wrapped(" ", left, right);
  } else {
    buffer_.append(" ").append(left).append(" ");
    Line(right);
  }
}

void Output::Wrapped(std::string_view indent, std::string_view left, std::string_view right) {
  const size_t left_width = console_.width / 4 - indent.size();
  const size_t right_width = console_.width - console_.width / 4 - 1;
  while (!left.empty() || !right.empty()) {
    Line(fmt::format("{}{:<{}} {}", indent, TakeUpTo(left, left_width), left_width,
                     TakeUpTo(right, right_width)));
  }
}

void Output::RowCount(uint64_t rows) { Line(fmt::format("{} row(s)", rows)); }

void Output::Flush() {
  console_.write(buffer_);
  buffer_.clear();
}

}  // namespace colonnade::hbase
