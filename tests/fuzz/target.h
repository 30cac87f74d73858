#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace colonnade::fuzz {

// Gives any bytes to one parser or decoder, which may accept them or throw an Error. Anything else
// is a finding: another exception, a broken Require, a sanitizer's report, or a crash.
struct Target {
  std::string_view name;
  void (*run)(std::string_view input);
  // The seeds of a binary format, which its encoder makes. A language has a file in seeds/.
  std::vector<std::string> (*encode_seeds)() = nullptr;
};

extern const Target kHiveQl, kHql, kShell, kFilter, kRow, kSegment, kProtocol;

std::span<const Target* const> Targets();

// Inputs that work, and then those that once did not.
std::vector<std::string> SeedsOf(const Target& target);

inline void Require(bool holds, const char* claim) {
  if (!holds) throw std::logic_error(std::string("It is not so that ") + claim);
}

// Whether `action` ends without an Error.
template <typename Action>
bool Accepts(const Action& action) {
  try {
    action();
    return true;
  } catch (const Error& error) {
    Require(*error.what() != '\0', "an error has a message");
    return false;
  }
}

// A copy with nothing after it, not even a string's zero, so that ASan sees a read past its end.
class ExactCopy {
 public:
  explicit ExactCopy(std::string_view bytes) : bytes_(bytes.begin(), bytes.end()) {}
  std::string_view view() const { return {bytes_.data(), bytes_.size()}; }

 private:
  std::vector<char> bytes_;
};

// Each with its newline, as a shell reads them.
std::vector<std::string> LinesOf(std::string_view script);

}  // namespace colonnade::fuzz
