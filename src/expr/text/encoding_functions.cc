// Numbers and bytes written in other bases and alphabets.

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <array>
#include <charconv>

#include "expr/function_table.h"
#include "types/number.h"

namespace colonnade {
namespace {

using enum TypeId;
using Text = std::string_view;

std::string InBase(uint64_t value, int base) {
  std::array<char, 64> digits;
  const char* end = std::to_chars(digits.begin(), digits.end(), value, base).ptr;
  return absl::AsciiStrToUpper(Text(digits.data(), end));
}

// Reads up to the first bad digit. The result is unsigned unless `to` is negative.
std::optional<std::string> ConvertBase(Text digits, int64_t from, int64_t to) {
  if (from < 2 || from > 36 || to < -36 || to > 36 || std::abs(to) < 2) return std::nullopt;
  digits = TrimBlanks(digits);
  const bool negative = digits.starts_with('-');
  if (negative) digits.remove_prefix(1);
  uint64_t value = 0;
  const auto read =
      std::from_chars(digits.data(), digits.data() + digits.size(), value, static_cast<int>(from));
  if (read.ec == std::errc::result_out_of_range) value = UINT64_MAX;
  const bool high_bit = static_cast<int64_t>(value) < 0;
  const auto base = static_cast<int>(std::abs(to));
  if (to > 0) return InBase(!negative ? value : high_bit ? UINT64_MAX : -value, base);
  return (negative || high_bit ? "-" : "") + InBase(high_bit ? -value : value, base);
}

ExprPtr BindHex(Call& call) {
  if (call.type(0).is_integer()) return call.Map(kString, [](int64_t n) { return InBase(n, 16); });
  return call.Map(kString, {kString},
                  [](Text bytes) { return absl::AsciiStrToUpper(absl::BytesToHexString(bytes)); });
}

ExprPtr BindUnhex(Call& call) {
  return call.Map(kBinary, {kString}, [](Text digits) -> std::optional<std::string> {
    std::string bytes;
    const std::string even = std::string(digits.size() % 2, '0').append(digits);
    if (!absl::HexStringToBytes(even, &bytes)) return std::nullopt;
    return bytes;
  });
}

ExprPtr BindUnbase64(Call& call) {
  return call.Map(kBinary, {kString}, [](Text text) -> std::optional<std::string> {
    std::string bytes;
    if (!absl::Base64Unescape(text, &bytes)) return std::nullopt;
    return bytes;
  });
}

ExprPtr BindCharacter(Call& call) {
  call.CoerceToNumber(0);
  call.args[0] = MakeCast(call.args[0], kBigInt);
  return call.Map(kString, [](int64_t code) {
    if (code < 0) return std::string();
    code %= 256;
    if (code < 0x80) return std::string(1, static_cast<char>(code));
    return std::string{static_cast<char>(0xc0 | code >> 6), static_cast<char>(code & 0xbf)};
  });
}

constexpr Function kEncodingFunctions[] = {
    {"ascii", 1, 1, "The first byte of a string, as a signed number",
     [](Call& c) {
       return c.Map(kInt, {kString},
                    [](Text s) { return s.empty() ? 0 : int{static_cast<int8_t>(s.front())}; });
     }},
    {"chr", 1, 1, "The character with a code, taken modulo 256", BindCharacter},
    {"bin", 1, 1, "An integer in binary digits",
     [](Call& c) { return c.Map(kString, {kBigInt}, [](int64_t n) { return InBase(n, 2); }); }},
    {"hex", 1, 1, "An integer or the bytes of a string in hexadecimal", BindHex},
    {"unhex", 1, 1, "The bytes that hexadecimal digits stand for", BindUnhex},
    {"conv", 3, 3, "conv(digits, from, to): a number converted between bases",
     [](Call& c) {
       return c.Map(kString, {kString, kBigInt, kBigInt},
                    [](Text s, int64_t from, int64_t to) { return ConvertBase(s, from, to); });
     }},
    {"base64", 1, 1, "Bytes as base64 text",
     [](Call& c) {
       return c.Map(kString, {kBinary}, [](Text s) { return absl::Base64Escape(s); });
     }},
    {"unbase64", 1, 1, "The bytes that base64 text stands for", BindUnbase64},
    {"quote", 1, 1, "A string in single quotes, with those inside it escaped",
     [](Call& c) {
       return c.Map(kString, {kString}, [](Text s) {
         return fmt::format("'{}'", absl::StrReplaceAll(s, {{"'", "\\'"}}));
       });
     }},
};

}  // namespace

std::span<const Function> EncodingFunctions() { return kEncodingFunctions; }

}  // namespace colonnade
