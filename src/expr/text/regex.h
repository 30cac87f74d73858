#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace re2 {
class RE2;
}  // namespace re2

namespace colonnade {

// A regular expression in Java's dialect. It is run by RE2, which takes linear time and so lacks
// backreferences and lookaround. Thread-safe.
class Regex {
 public:
  // Throws kInvalid, or kUnsupported with the name of what RE2 lacks.
  explicit Regex(std::string_view pattern);
  ~Regex();

  // The one byte that it matches, if it is so simple.
  std::optional<char> only_byte() const {
    return literal_.size() == 1 ? std::optional(literal_.front()) : std::nullopt;
  }
  // With group 0, the whole match.
  size_t group_count() const;
  // Returns group_count() if there is none of that name.
  size_t GroupNamed(std::string_view name) const;

  // Finds the first match at or after `from`, and sets `groups`, of which there are at most
  // group_count(). One that took no part has no address.
  bool Find(std::string_view text, size_t from, std::span<std::string_view> groups) const;

  // Calls `visit` with the text before each match, until it returns false. Returns the text after
  // the last match that it visited. Requires at least one group.
  template <typename Visit>
  std::string_view ForEachMatch(std::string_view text, std::span<std::string_view> groups,
                                const Visit& visit) const {
    if (text.empty()) text = "";
    size_t end = 0;
    for (size_t from = 0; from <= text.size() && Find(text, from, groups);) {
      const auto begin = static_cast<size_t>(groups[0].data() - text.data());
      const std::string_view before = text.substr(end, begin - end);
      from = end = begin + groups[0].size();
      if (!visit(before)) break;
      if (groups[0].empty()) from = NextCharacter(text, from);
    }
    return text.substr(end);
  }

 private:
  static constexpr size_t kSlots = 16;
  struct Copy {
    std::once_flag made;
    std::unique_ptr<const re2::RE2> compiled;
  };

  static size_t NextCharacter(std::string_view text, size_t at);
  // Each match takes a lock within RE2, for which threads that shared one would contend.
  const re2::RE2& ForThisThread() const;

  // Most patterns of `split` are plain text, for which this is set and `compiled_` is not.
  std::string literal_;
  std::unique_ptr<const re2::RE2> compiled_;
  size_t makers_slot_;  // Its threads use compiled_.
  mutable std::array<Copy, kSlots> copies_;
};

}  // namespace colonnade
