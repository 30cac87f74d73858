#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>

#include "cli/terminal.h"

namespace colonnade {

// One line of standard error, redrawn in place and erased at the end.
class ProgressBar {
 public:
  ProgressBar() = default;
  ~ProgressBar() { Draw(""); }
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void Show(std::string_view stage, std::optional<double> fraction) {
    constexpr size_t kTextColumns = 24;
    constexpr size_t kMaxBarColumns = 40;
    if (columns_ <= kTextColumns) return;
    if (!fraction) {
      Draw(fmt::format("{}...", stage));
      return;
    }
    const size_t length = std::min(columns_ - kTextColumns, kMaxBarColumns);
    const auto percent = static_cast<size_t>(std::min(*fraction, 1.0) * 100);
    const size_t filled = length * percent / 100;
    Draw(fmt::format("{:<15} {:█<{}}{:░<{}} {:>3}%", stage, "", filled, "", length - filled,
                     percent));
  }

 private:
  void Draw(std::string line) {
    if (line == shown_) return;
    shown_ = std::move(line);
    std::fprintf(stderr, "\r%s\x1b[K", shown_.c_str());
  }

  const size_t columns_ = TerminalWidth(STDERR_FILENO);
  std::string shown_;
};

}  // namespace colonnade
