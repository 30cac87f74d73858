// Numbers and bytes written in other bases and alphabets.

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <arpa/inet.h>
#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <memory>

#include "base/error.h"
#include "expr/function_table.h"
#include "types/number.h"
#include "types/utf8.h"

namespace colonnade {
namespace {

using enum TypeId;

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

// As in Hive, both alphabets are read, and anything else is skipped.
ExprPtr BindUnbase64(Call& call) {
  return call.Write(kBinary, {kString}, [](std::string& out, Text text) {
    if (absl::Base64Unescape(text, &out)) return true;
    std::string digits;
    for (const char c : text.substr(0, text.find('='))) {
      if (absl::ascii_isalnum(c) || c == '+' || c == '/') digits += c;
      if (c == '-' || c == '_') digits += c == '-' ? '+' : '/';
    }
    if (digits.size() % 4 == 1) digits.pop_back();
    return absl::Base64Unescape(digits, &out);
  });
}

ExprPtr BindCharacter(Call& call) {
  call.CoerceToNumber(0);
  call.args[0] = MakeCast(call.args[0], kBigInt);
  return call.Write(kString, {}, [](std::string& out, int64_t code) {
    if (code >= 0) AppendCodePoint(out, code % 256);
  });
}

// Converts between UTF-8 and another character set.
class Recoder {
 public:
  Recoder(Text charset, bool encodes)
      : charset_(charset),
        encodes_(encodes),
        marks_order_(absl::EqualsIgnoreCase(charset, "UTF-16")) {
    // Java's UTF-16 is big-endian, unless the text's own mark says otherwise.
    const std::string name = marks_order_ && encodes ? "UTF-16BE" : charset_;
    // The library takes an empty name for the locale's, and options after a slash.
    if (name.empty() || absl::StrContains(name, '/')) return;
    iconv_t opened =
        encodes ? iconv_open(name.c_str(), "UTF-8") : iconv_open("UTF-8", name.c_str());
    if (reinterpret_cast<intptr_t>(opened) != -1) converter_.reset(opened);
  }

  const std::string& charset() const { return charset_; }
  bool is_known() const { return converter_ != nullptr; }

  // Fails if the text has a character that the other side lacks.
  bool Convert(std::string& out, Text text) {
    constexpr Text kBigEndianMark = "\xfe\xff";
    if (text.empty()) return true;
    std::string marked;
    if (marks_order_ && encodes_) {
      out = kBigEndianMark;
    } else if (marks_order_ && !text.starts_with(kBigEndianMark) && !text.starts_with("\xff\xfe")) {
      text = marked.append(kBigEndianMark).append(text);
    }
    size_t unread = text.size();
    size_t room = 4 * unread + 16;
    out.resize(out.size() + room);
    char* from = const_cast<char*>(text.data());
    char* to = out.data() + out.size() - room;
    const bool is_exact = iconv(converter_.get(), &from, &unread, &to, &room) == 0;
    iconv(converter_.get(), nullptr, nullptr, &to, &room);
    out.resize(out.size() - room);
    return is_exact;
  }

 private:
  struct Closer {
    void operator()(iconv_t converter) const { iconv_close(converter); }
  };

  std::string charset_;
  bool encodes_;
  bool marks_order_;
  std::unique_ptr<void, Closer> converter_;
};

template <bool kEncodes>
ExprPtr BindRecode(Call& call) {
  call.Coerce(0, kEncodes ? kString : kBinary);
  call.Coerce(1, kString);
  const auto* fixed = std::get_if<std::string>(&call.args[1]->constant);
  if (fixed != nullptr && !Recoder(*fixed, kEncodes).is_known()) {
    Fail(ErrorCode::kInvalid,
         "Unknown character set '{:.40}'. Write it like 'UTF-8' or 'ISO-8859-1'", *fixed);
  }
  const Type type = kEncodes ? kBinary : kString;
  return call.Finish(type, [type](std::span<const Vector> args, size_t /*rows*/) {
    std::optional<Recoder> recoder;
    return Write(type, args, [&recoder](std::string& out, Text text, Text charset) {
      if (!recoder || recoder->charset() != charset) recoder.emplace(charset, kEncodes);
      return recoder->is_known() && recoder->Convert(out, text);
    });
  });
}

bool WriteDottedAddress(std::string& out, int64_t n) {
  if (n < 0 || n > UINT32_MAX) return false;
  fmt::format_to(std::back_inserter(out), "{}.{}.{}.{}", n >> 24, n >> 16 & 255, n >> 8 & 255,
                 n & 255);
  return true;
}

std::optional<int64_t> ParseDottedAddress(Text text) {
  std::array<char, INET_ADDRSTRLEN> terminated{};
  if (text.size() >= terminated.size() || text.find('\0') != Text::npos) return std::nullopt;
  std::ranges::copy(text, terminated.begin());
  in_addr address{};
  if (inet_pton(AF_INET, terminated.data(), &address) != 1) return std::nullopt;
  return ntohl(address.s_addr);
}

constexpr Function kEncodingFunctions[] = {
    {"ascii", 1, 1, "ascii(s)", "The first byte of s, as a signed number",
     [](Call& c) {
       return c.Map(kInt, {kString},
                    [](Text s) { return s.empty() ? 0 : int{static_cast<int8_t>(s.front())}; });
     }},
    {"chr", 1, 1, "chr(n)", "The character with a code, taken modulo 256", BindCharacter},
    {"bin", 1, 1, "bin(n)", "An integer in binary digits",
     [](Call& c) { return c.Map(kString, {kBigInt}, [](int64_t n) { return InBase(n, 2); }); }},
    {"hex", 1, 1, "hex(x)", "An integer or the bytes of a string in hexadecimal", BindHex},
    {"unhex", 1, 1, "unhex(s)", "The bytes that hexadecimal digits stand for", BindUnhex},
    {"conv", 3, 3, "conv(digits, from, to)", "A number converted between bases",
     [](Call& c) {
       return c.Map(kString, {kString, kBigInt, kBigInt},
                    [](Text s, int64_t from, int64_t to) { return ConvertBase(s, from, to); });
     }},
    {"base64", 1, 1, "base64(bytes)", "Bytes as base64 text",
     [](Call& c) {
       return c.Map(kString, {kBinary}, [](Text s) { return absl::Base64Escape(s); });
     }},
    {"unbase64", 1, 1, "unbase64(s)", "The bytes that base64 text stands for", BindUnbase64},
    {"encode", 2, 2, "encode(s, charset)",
     "The bytes of s in a character set, or NULL if it lacks a character", BindRecode<true>},
    {"decode", 2, 2, "decode(bytes, charset)",
     "The text that bytes stand for in a character set, or NULL", BindRecode<false>},
    {"inet_aton", 1, 1, "inet_aton(s)", "The number of an IPv4 address like '192.0.2.1'",
     [](Call& c) {
       return c.Map(kBigInt, {kString}, [](Text s) { return ParseDottedAddress(s); });
     }},
    {"inet_ntoa", 1, 1, "inet_ntoa(n)", "The IPv4 address with a number, as dotted text",
     [](Call& c) {
       return c.Write(kString, {kBigInt},
                      [](std::string& out, int64_t n) { return WriteDottedAddress(out, n); });
     }},
    {"quote", 1, 1, "quote(s)", "s in single quotes, with those inside it escaped",
     [](Call& c) {
       return c.Map(kString, {kString}, [](Text s) {
         return fmt::format("'{}'", absl::StrReplaceAll(s, {{"'", "\\'"}}));
       });
     }},
};

}  // namespace

std::span<const Function> EncodingFunctions() { return kEncodingFunctions; }

}  // namespace colonnade
