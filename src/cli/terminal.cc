#include "cli/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cwchar>
#include <utility>

#include "absl/strings/str_split.h"
#include "base/error.h"
#include "base/file.h"

namespace colonnade {
namespace {

std::atomic<const std::function<void()>*> interrupt_handler = nullptr;
std::atomic<int> interrupts = 0;

void OnInterrupt(int signal) {
  if (interrupts++ > 0) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
  if (const auto* handler = interrupt_handler.load()) (*handler)();
}

std::string EscapeOf(char byte) {
  if (byte == '\n') return "\\n";
  if (byte == '\r') return "\\r";
  if (byte == '\t') return "\\t";
  return fmt::format("\\x{:02X}", static_cast<uint8_t>(byte));
}

}  // namespace

void WriteOutput(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(STDOUT_FILENO, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<size_t>(written));
    } else if (errno == EPIPE) {
      throw OutputClosed();
    } else if (errno != EINTR) {
      FailWithErrno("write to", "standard output");
    }
  }
}

void WriteMessage(std::string_view message) {
  std::string text;
  for (const std::string_view line : absl::StrSplit(message, '\n')) {
    text += VisibleText(line).text + '\n';
  }
  std::fputs(text.c_str(), stderr);
}

size_t TerminalWidth(int descriptor) {
  constexpr size_t kUsualWidth = 80;
  winsize size{};
  if (::ioctl(descriptor, TIOCGWINSZ, &size) != 0) return 0;
  return size.ws_col > 0 ? size.ws_col : kUsualWidth;
}

VisibleText::VisibleText(std::string_view bytes) {
  while (!bytes.empty()) {
    wchar_t character = 0;
    std::mbstate_t state{};
    size_t length = std::mbrtowc(&character, bytes.data(), bytes.size(), &state);
    const int columns = length > 0 && length <= bytes.size() ? ::wcwidth(character) : -1;
    if (columns >= 0) {
      text += bytes.substr(0, length);
      width += static_cast<size_t>(columns);
    } else {
      const std::string escape = EscapeOf(bytes.front());
      text += escape;
      width += escape.size();
      length = 1;
    }
    bytes.remove_prefix(length);
  }
}

std::string CountOf(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

std::string Stopwatch::Elapsed() const {
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start_;
  return time.count() < 1 ? fmt::format("{:.1f} ms", time.count() * 1000)
                          : fmt::format("{:.2f} s", time.count());
}

InterruptScope::InterruptScope(std::function<void()> handler) : handler_(std::move(handler)) {
  interrupts = 0;
  interrupt_handler = &handler_;
  previous_ = std::signal(SIGINT, OnInterrupt);
}

InterruptScope::~InterruptScope() {
  std::signal(SIGINT, previous_);
  interrupt_handler = nullptr;
}

}  // namespace colonnade
