#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <string>
#include <string_view>

namespace colonnade {

// The reader of standard output has gone, as `head` does. The program ends without a message.
struct OutputClosed : std::exception {};

// Writes results to standard output, unbuffered. Throws OutputClosed, or kIo for a full disk.
void WriteOutput(std::string_view bytes);

// Writes a message and a newline to standard error, with control bytes made visible.
void WriteMessage(std::string_view message);

// In columns, or 0 if `descriptor` is not a terminal.
size_t TerminalWidth(int descriptor);

// Whether a byte of UTF-8 is not its character's first.
inline bool ContinuesCharacter(char byte) { return (byte & 0xC0) == 0x80; }

// Text that is safe to show: control characters and bytes that are not UTF-8 become escapes.
struct VisibleText {
  explicit VisibleText(std::string_view bytes);

  std::string text;
  size_t width = 0;  // In terminal columns.
};

// Such as "1 row" and "336,776 rows".
std::string CountOf(uint64_t count, std::string_view noun);

class Stopwatch {
 public:
  // Such as "1.2 ms" and "3.45 s".
  std::string Elapsed() const;

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// While this lives, Ctrl-C calls `handler` from a signal handler instead of ending the program.
// A second Ctrl-C does end it. There is one at a time.
class InterruptScope {
 public:
  explicit InterruptScope(std::function<void()> handler);
  ~InterruptScope();
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;

 private:
  std::function<void()> handler_;
  void (*previous_)(int) = nullptr;
};

}  // namespace colonnade
