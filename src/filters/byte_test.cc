#include "filters/byte_test.h"

#include <re2/re2.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "base/error.h"

namespace colonnade {
namespace {

// What every match of a pattern such as `^abc` starts with. It may say less than it could.
std::string_view AnchoredPrefix(std::string_view pattern) {
  if (!pattern.starts_with('^') || pattern.find('|') != std::string_view::npos) return {};
  const auto is_literal = [](char byte) {
    return absl::ascii_isalnum(byte) || absl::StrContains(" #,-/:=@_", byte);
  };
  pattern.remove_prefix(1);
  std::string_view prefix(pattern.begin(), std::ranges::find_if_not(pattern, is_literal));
  // These may make the last character optional, the last two through an empty `\Q\E` or `(?i)`.
  if (!prefix.empty() && pattern.find_first_of("?*+{\\(") == prefix.size()) prefix.remove_suffix(1);
  return prefix;
}

// A few bytes such as `\pL{100}` compile to a megabyte, and a filter may have thousands of them.
class CountedRegex : public RE2 {
 public:
  CountedRegex(std::string_view pattern, const Options& options) : RE2(pattern, options) {
    constexpr int64_t kMaxInstructions = 10'000'000;
    if (held_instructions.fetch_add(ProgramSize()) + ProgramSize() > kMaxInstructions) {
      held_instructions -= ProgramSize();
      Fail(colonnade::ErrorCode::kLimit,
           "The regular expressions of open scans may compile to at most {} instructions. Use "
           "fewer, or smaller counts of repetition",
           kMaxInstructions);
    }
  }
  ~CountedRegex() { held_instructions -= ProgramSize(); }

 private:
  static inline std::atomic<int64_t> held_instructions = 0;
};

}  // namespace

KeyRange KeysWithPrefix(std::string_view prefix) {
  KeyRange range{std::string(prefix),
                 std::string(prefix.substr(0, prefix.find_last_not_of('\xFF') + 1))};
  if (!range.end.empty()) ++range.end.back();
  return range;
}

ByteTest::ByteTest(Compare compare, std::string operand, bool prefix)
    : compare_(compare), prefix_(prefix), operand_(std::move(operand)) {
  if (compare == Compare::kNotEqual) return;
  if (compare >= Compare::kEqual) bounds_.begin = operand_;
  if (compare <= Compare::kEqual) {
    bounds_.end = prefix ? KeysWithPrefix(operand_).end : KeyAfter(operand_);
  }
}

ByteTest ByteTest::Binary(Compare compare, std::string operand) {
  return {compare, std::move(operand), false};
}

ByteTest ByteTest::Equal(std::string operand) {
  return Binary(Compare::kEqual, std::move(operand));
}

ByteTest ByteTest::Prefix(std::string operand, Compare compare) {
  return {compare, std::move(operand), true};
}

ByteTest ByteTest::Regex(std::string_view pattern, RegexOptions options) {
  RE2::Options settings(RE2::Quiet);
  settings.set_encoding(options.utf8 ? RE2::Options::EncodingUTF8 : RE2::Options::EncodingLatin1);
  settings.set_case_sensitive(!options.ignore_case);
  settings.set_dot_nl(options.dot_matches_newline);
  ByteTest test;
  test.compare_ = options.negated ? Compare::kNotEqual : Compare::kEqual;
  test.regex_ = std::make_shared<const CountedRegex>(pattern, settings);
  if (!test.regex_->ok()) {
    const bool beyond_re2 = test.regex_->error_code() == RE2::ErrorBadPerlOp ||
                            test.regex_->error_code() == RE2::ErrorBadEscape;
    Fail(ErrorCode::kInvalid, "Cannot use the regular expression {:?}: {}{}", pattern,
         test.regex_->error(),
         beyond_re2 ? ". Lookaround and backreferences are not supported." : "");
  }
  if (!options.negated && !options.ignore_case)
    test.bounds_ = KeysWithPrefix(AnchoredPrefix(pattern));
  return test;
}

ByteTest ByteTest::Substring(std::string_view operand, bool negated) {
  return Regex(RE2::QuoteMeta(operand), {.utf8 = true, .ignore_case = true, .negated = negated});
}

bool ByteTest::Matches(std::string_view bytes) const {
  if (regex_) return RE2::PartialMatch(bytes, *regex_) == (compare_ == Compare::kEqual);
  if (prefix_) bytes = bytes.substr(0, operand_.size());
  switch (compare_) {
    case Compare::kLess:
      return bytes < operand_;
    case Compare::kLessOrEqual:
      return bytes <= operand_;
    case Compare::kEqual:
      return bytes == operand_;
    case Compare::kNotEqual:
      return bytes != operand_;
    case Compare::kGreaterOrEqual:
      return bytes >= operand_;
    case Compare::kGreater:
      return bytes > operand_;
  }
  return false;
}

}  // namespace colonnade
