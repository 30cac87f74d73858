// Positions and lengths count characters, and the first position is 1.

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <bit>
#include <clocale>
#include <cwctype>
#include <numeric>

#include "base/error.h"
#include "expr/function_table.h"
#include "types/utf8.h"

namespace colonnade {
namespace {

using enum TypeId;
using Text = std::string_view;

constexpr size_t kNone = Text::npos;

// Stops a mistaken count from taking all the memory.
void CheckRepeatedSize(Int128 bytes) {
  constexpr int kMaxMebibytes = 64;
  if (bytes > kMaxMebibytes << 20) {
    Fail(ErrorCode::kLimit, "A repeated or padded string may have at most {} MiB", kMaxMebibytes);
  }
}

// Joins each row of `parts`, leaving out NULLs. `separators` may be nullptr.
Vector Join(const Type& type, std::span<const Vector> parts, const Text* separators, size_t rows) {
  Vector result(type, rows);
  std::string joined;
  for (size_t row = 0; row < rows; ++row) {
    joined.clear();
    Text separator;
    for (const Vector& part : parts) {
      if (part.IsNull(row)) continue;
      joined.append(separator).append(part.values<Text>()[row]);
      if (separators != nullptr) separator = separators[row];
    }
    result.mutable_values<Text>()[row] = result.heap().Add(joined);
  }
  return result;
}

ExprPtr BindConcat(Call& call) {
  const auto is_binary = [](const ExprPtr& arg) { return arg->type.id == kBinary; };
  const Type type = std::ranges::all_of(call.args, is_binary) ? kBinary : kString;
  call.CoerceAll(type);
  return call.Finish(type, [type](std::span<const Vector> args, size_t rows) {
    Vector result = Join(type, args, nullptr, rows);
    for (const Vector& arg : args) result.AddNulls(arg);
    return result;
  });
}

ExprPtr BindConcatWithSeparator(Call& call) {
  call.CoerceAll(kString);
  return call.Finish(kString, [](std::span<const Vector> args, size_t rows) {
    Vector result = Join(kString, args.subspan(1), args[0].values<Text>(), rows);
    result.AddNulls(args[0]);
    return result;
  });
}

ExprPtr BindSubstring(Call& call) {
  call.Default(2, int64_t{INT32_MAX}, kInt);
  const bool is_binary = call.type(0).id == kBinary;
  const TypeId type = is_binary ? kBinary : kString;
  return call.Map(type, {type, kBigInt, kBigInt},
                  [is_binary](Text text, int64_t start, int64_t length) {
                    if (start > 0) --start;
                    if (start < 0)
                      start += static_cast<int64_t>(is_binary ? text.size() : CountChars(text));
                    if (start < 0 || length <= 0) return Text();
                    if (is_binary) return text.substr(std::min<size_t>(start, text.size()), length);
                    return FirstChars(text.substr(BytesOfChars(text, start)), length);
                  });
}

Text SubstringIndex(Text text, Text delimiter, int64_t count) {
  if (delimiter.empty() || count == 0) return {};
  size_t at = count > 0 ? text.find(delimiter) : text.rfind(delimiter);
  for (int64_t left = count; left > 1 && at != kNone; --left) at = text.find(delimiter, at + 1);
  for (int64_t left = count; left < -1 && at != kNone; ++left) {
    at = at == 0 ? kNone : text.rfind(delimiter, at - 1);
  }
  if (at == kNone) return text;
  return count > 0 ? text.substr(0, at) : text.substr(at + delimiter.size());
}

// Bytes that are not UTF-8 are kept as they are.
void AppendInCase(std::string& out, Text character, bool upper) {
  static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const auto lead = static_cast<uint8_t>(character.front());
  if (lead < 0x80) {
    out += upper ? absl::ascii_toupper(lead) : absl::ascii_tolower(lead);
    out += character.substr(1);
    return;
  }
  wint_t point = lead & (0x7f >> std::countl_one(lead));
  for (const char next : character.substr(1)) point = point << 6 | (next & 0x3f);
  const bool is_valid = lead >= 0xc2 && std::countl_one(lead) == std::ssize(character);
  const wint_t changed = !is_valid || unicode == nullptr ? point
                         : upper                         ? towupper_l(point, unicode)
                                                         : towlower_l(point, unicode);
  if (changed == point) {
    out += character;
    return;
  }
  int rest = changed < 0x80 ? 0 : changed < 0x800 ? 1 : changed < 0x10000 ? 2 : 3;
  out += static_cast<char>(rest == 0 ? changed : (0xff80 >> rest) | changed >> (6 * rest));
  while (rest-- > 0) out += static_cast<char>(0x80 | (changed >> (6 * rest) & 0x3f));
}

template <bool kUpperInitials, bool kUpperRest>
ExprPtr BindChangeCase(Call& call) {
  call.Coerce(0, kString);
  return call.Map(Type(call.type(0)), [](Text text) {
    std::string out;
    for (bool initial = true; !text.empty();) {
      const Text character = TakeChar(text);
      AppendInCase(out, character, initial ? kUpperInitials : kUpperRest);
      initial = absl::ascii_isspace(character.front());
    }
    return out;
  });
}

template <bool kLeft, bool kRight>
ExprPtr BindTrim(Call& call) {
  call.Default(1, " ", kString);
  return call.Map(kString, {kString, kString}, [](Text text, Text unwanted) {
    while (kLeft && !text.empty() && unwanted.find(FirstChars(text, 1)) != kNone) TakeChar(text);
    while (kRight && !text.empty()) {
      size_t last = text.size() - 1;
      while (last > 0 && (text[last] & 0xc0) == 0x80) --last;
      if (unwanted.find(text.substr(last)) == kNone) break;
      text = text.substr(0, last);
    }
    return text;
  });
}

std::string Repeat(Text text, int64_t times) {
  CheckRepeatedSize(Int128{times} * text.size());
  std::string out;
  for (; times > 0 && !text.empty(); --times) out += text;
  return out;
}

template <bool kLeft>
ExprPtr BindPad(Call& call) {
  return call.Map(kString, {kString, kBigInt, kString},
                  [](Text text, int64_t length, Text pad) -> std::optional<std::string> {
                    if (length < 0) return std::nullopt;
                    const int64_t missing = length - static_cast<int64_t>(CountChars(text));
                    if (missing <= 0) return std::string(FirstChars(text, length));
                    if (pad.empty()) return std::nullopt;
                    const auto pad_length = static_cast<int64_t>(CountChars(pad));
                    std::string out = Repeat(pad, missing / pad_length);
                    out += FirstChars(pad, missing % pad_length);
                    return out.insert(kLeft ? out.size() : 0, text);
                  });
}

std::string Reverse(Text text) {
  std::string out(text.size(), '\0');
  while (!text.empty()) {
    const Text character = TakeChar(text);
    character.copy(out.data() + text.size(), character.size());
  }
  return out;
}

std::string Translate(Text text, Text from, Text to) {
  std::string out;
  while (!text.empty()) {
    const Text character = TakeChar(text);
    const size_t at = from.find(character);
    out += at == kNone ? character
                       : FirstChars(to.substr(BytesOfChars(to, CountChars(from.substr(0, at)))), 1);
  }
  return out;
}

ExprPtr BindLocate(Call& call) {
  call.Default(2, int64_t{1}, kInt);
  // In Hive, a NULL start finds nothing.
  call.Coerce(2, kBigInt);
  call.args[2] = MakeCall("coalesce", {call.args[2], MakeConstant(int64_t{0}, kInt)});
  return call.Map(kInt, {kString, kString}, [](Text part, Text text, int64_t start) -> int64_t {
    if (start < 1 || (start > 1 && start - 1 > static_cast<int64_t>(CountChars(text)))) return 0;
    const size_t at = text.find(part, BytesOfChars(text, start - 1));
    return at == kNone ? 0 : static_cast<int64_t>(CountChars(text.substr(0, at))) + 1;
  });
}

int64_t FindInSet(Text item, Text list) {
  for (int64_t position = 1;; ++position) {
    const size_t comma = list.find(',');
    if (list.substr(0, comma) == item) return position;
    if (comma == kNone) return 0;
    list.remove_prefix(comma + 1);
  }
}

ExprPtr DefineField(std::span<const ExprPtr> args) {
  std::vector<ExprPtr> branches;
  for (int64_t i = 1; i < std::ssize(args); ++i) {
    branches.insert(branches.end(), {MakeCall("=", {args[0], args[i]}), MakeConstant(i, kInt)});
  }
  branches.push_back(MakeConstant(int64_t{0}, kInt));
  return MakeCall("case", std::move(branches));
}

ExprPtr DefineElement(std::span<const ExprPtr> args) {
  std::vector<ExprPtr> branches;
  for (int64_t i = 1; i < std::ssize(args); ++i) {
    branches.insert(branches.end(),
                    {MakeCall("=", {args[0], MakeConstant(i, kInt)}), MakeCast(args[i], kString)});
  }
  return MakeCall("case", std::move(branches));
}

int64_t EditDistance(Text a, Text b) {
  // Entry j is the distance from what has been taken of `a` to the first j characters of `b`.
  std::vector<int64_t> distances(CountChars(b) + 1);
  std::iota(distances.begin(), distances.end(), 0);
  while (!a.empty()) {
    const Text character = TakeChar(a);
    int64_t diagonal = distances[0]++;
    Text rest = b;
    for (size_t j = 1; j < distances.size(); ++j) {
      const int64_t replace = diagonal + (TakeChar(rest) == character ? 0 : 1);
      diagonal = distances[j];
      distances[j] = std::min({replace, diagonal + 1, distances[j - 1] + 1});
    }
  }
  return distances.back();
}

ExprPtr BindByteLength(Call& call) {
  return call.Map(kInt, {kString}, [](Text text) { return static_cast<int64_t>(text.size()); });
}

ExprPtr BindLength(Call& call) {
  return call.Map(kInt, {kString},
                  [](Text text) { return static_cast<int64_t>(CountChars(text)); });
}

constexpr Function kStringFunctions[] = {
    {"concat ||", 1, kAnyNumber, "The arguments joined, or NULL if any is NULL", BindConcat},
    {"concat_ws", 2, kAnyNumber, "concat_ws(separator, ...): joins those that are not NULL",
     BindConcatWithSeparator},
    {"substr substring mid", 2, 3,
     "substr(s, start[, length]): a negative start counts from the end", BindSubstring},
    {"substring_index", 3, 3, "substring_index(s, delimiter, n): s up to the nth delimiter",
     [](Call& c) {
       return c.Map(kString, {kString, kString, kBigInt}, [](Text s, Text delimiter, int64_t n) {
         return SubstringIndex(s, delimiter, n);
       });
     }},
    {"length", 1, 1, "The number of characters in a string, or of bytes in a binary",
     [](Call& c) { return c.type(0).id == kBinary ? BindByteLength(c) : BindLength(c); }},
    {"character_length char_length", 1, 1, "The number of characters", BindLength},
    {"octet_length", 1, 1, "The number of bytes", BindByteLength},
    {"upper ucase", 1, 1, "A string in upper case", BindChangeCase<true, true>},
    {"lower lcase", 1, 1, "A string in lower case", BindChangeCase<false, false>},
    {"initcap", 1, 1, "A string with only each word's initial in upper case",
     BindChangeCase<true, false>},
    {"trim", 1, 2, "trim(s[, characters]): s without outer spaces", BindTrim<true, true>},
    {"ltrim", 1, 2, "ltrim(s[, characters]): s without leading spaces", BindTrim<true, false>},
    {"rtrim", 1, 2, "rtrim(s[, characters]): s without trailing spaces", BindTrim<false, true>},
    {"lpad", 3, 3, "lpad(s, length, pad): s padded on the left, or cut", BindPad<true>},
    {"rpad", 3, 3, "rpad(s, length, pad): s padded on the right, or cut", BindPad<false>},
    {"repeat", 2, 2, "repeat(s, n): s written n times",
     [](Call& c) {
       return c.Map(kString, {kString, kBigInt}, [](Text s, int64_t n) { return Repeat(s, n); });
     }},
    {"space", 1, 1, "A number of spaces",
     [](Call& c) { return c.Map(kString, {kBigInt}, [](int64_t n) { return Repeat(" ", n); }); }},
    {"reverse", 1, 1, "A string's characters in reverse order",
     [](Call& c) { return c.Map(kString, {kString}, [](Text s) { return Reverse(s); }); }},
    {"replace", 3, 3, "replace(s, old, new): s with each old replaced by new",
     [](Call& c) {
       return c.Map(kString, {kString, kString, kString}, [](Text s, Text from, Text to) {
         return absl::StrReplaceAll(s, {{from, to}});
       });
     }},
    {"translate", 3, 3, "translate(s, from, to): swaps each character of from for its match in to",
     [](Call& c) {
       return c.Map(kString, {kString, kString, kString},
                    [](Text s, Text from, Text to) { return Translate(s, from, to); });
     }},
    {"locate position", 2, 3, "locate(part, s[, start]): the position of part in s, or 0",
     BindLocate},
    {"instr", 2, 2, "instr(s, part): the position of part in s, or 0",
     [](Call& c) { return MakeCall("locate", {c.args[1], c.args[0]}); }},
    {"find_in_set", 2, 2,
     "find_in_set(s, list): the position of s among comma-separated items, or 0",
     [](Call& c) {
       return c.Map(kInt, {kString, kString}, [](Text s, Text list) { return FindInSet(s, list); });
     }},
    {"field", 2, kAnyNumber, "field(x, ...): the position of x among the other arguments, or 0",
     [](Call& c) { return c.Compose(DefineField); }},
    {"elt", 2, kAnyNumber, "elt(n, ...): the nth of the other arguments",
     [](Call& c) { return c.Compose(DefineElement); }},
    {"levenshtein", 2, 2, "The number of one-character edits between two strings",
     [](Call& c) {
       return c.Map(kInt, {kString, kString}, [](Text a, Text b) { return EditDistance(a, b); });
     }},
};

}  // namespace

std::span<const Function> StringFunctions() { return kStringFunctions; }

}  // namespace colonnade
