// Positions and lengths count characters, and the first position is 1.

#include <absl/strings/ascii.h>

#include <algorithm>
#include <cstring>

#include "expr/function_table.h"
#include "expr/text/find.h"
#include "expr/text/letters.h"
#include "types/utf8.h"

namespace colonnade {
namespace {

using enum TypeId;

// One block of memory for all the strings of `parts`.
char* AllocateJoined(Vector& result, std::span<const Vector> parts) {
  size_t bytes = 0;
  for (const Vector& part : parts) {
    for (const Text& text : std::span(part.values<Text>(), part.size())) bytes += text.size();
  }
  CheckBatchSize(bytes);
  return result.heap().Allocate(bytes);
}

// Short strings are copied as two overlapping words, which beats a call.
char* CopyText(char* to, Text text) {
  const size_t size = text.size();
  const auto copy_ends = [&]<size_t kWord>() {
    std::memcpy(to, text.data(), kWord);
    std::memcpy(to + size - kWord, text.data() + size - kWord, kWord);
  };
  if (size > 32) {
    std::memcpy(to, text.data(), size);
  } else if (size >= 16) {
    copy_ends.operator()<16>();
  } else if (size >= 8) {
    copy_ends.operator()<8>();
  } else if (size >= 4) {
    copy_ends.operator()<4>();
  } else if (size > 0) {
    copy_ends.operator()<1>();
    to[size / 2] = text[size / 2];
  }
  return to + size;
}

Vector Concatenate(const Type& type, std::span<const Vector> parts, size_t rows) {
  Vector result(type, rows);
  char* next = AllocateJoined(result, parts);
  auto* out = result.mutable_values<Text>();
  for (size_t row = 0; row < rows; ++row) {
    char* start = next;
    for (const Vector& part : parts) next = CopyText(next, part.values<Text>()[row]);
    out[row] = {start, next};
  }
  for (const Vector& part : parts) result.AddNulls(part);
  return result;
}

// CHARs give a CHAR and VARCHARs a VARCHAR, if one can be as long.
Type ConcatenatedType(const Call& call) {
  const TypeId id = call.type(0).id;
  size_t length = 0;
  for (const ExprPtr& arg : call.args) {
    if (arg->type.id != id) return kString;
    length += arg->type.length;
  }
  if (id == kChar && length <= UINT8_MAX) return Type::Char(static_cast<int>(length));
  if (id == kVarchar && length <= UINT16_MAX) return Type::Varchar(static_cast<int>(length));
  return id == kBinary ? kBinary : kString;
}

ExprPtr BindConcat(Call& call) {
  const Type type = ConcatenatedType(call);
  call.CoerceAll(type.id == kBinary ? kBinary : kString);
  return call.Finish(type, [type](std::span<const Vector> args, size_t rows) {
    return Concatenate(type, args, rows);
  });
}

ExprPtr BindConcatWithSeparator(Call& call) {
  call.Coerce(0, kString);
  for (ExprPtr& arg : std::span(call.args).subspan(1)) {
    if (arg->type.id != kArray) continue;
    // As in Hive, a NULL element is spelt out, and an empty array counts as an empty string.
    const ExprPtr null_text = MakeConstant(std::string("null"), kString);
    arg = MakeCall("join_elements", {arg, call.args[0], null_text});
  }
  call.CoerceAll(kString);
  return call.Finish(kString, [](std::span<const Vector> args, size_t rows) {
    Vector result(kString, rows);
    result.AddNulls(args[0]);
    WriteRows(result, [args](std::string& out, size_t row) {
      Text separator;
      for (const Vector& part : args.subspan(1)) {
        if (part.IsNull(row)) continue;
        out.append(separator).append(part.values<Text>()[row]);
        CheckBatchSize(out.size());
        separator = args[0].values<Text>()[row];
      }
      return true;
    });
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
                    if (start < 0 || length <= 0 || start >= std::ssize(text)) return Text();
                    const size_t end = std::min(static_cast<size_t>(start) + length, text.size());
                    // The byte after the end shows whether the last character goes on.
                    if (is_binary || IsAscii(text.substr(0, end + 1)))
                      return Text(text.data() + start, end - start);
                    return FirstChars(text.substr(BytesOfChars(text, start)), length);
                  });
}

Text SubstringIndex(Text text, Text delimiter, int64_t count) {
  if (delimiter.empty() || count == 0) return {};
  size_t at = count > 0 ? text.find(delimiter) : text.rfind(delimiter);
  for (int64_t left = count; left > 1 && at != Text::npos; --left)
    at = text.find(delimiter, at + 1);
  for (int64_t left = count; left < -1 && at != Text::npos; ++left) {
    at = at == 0 ? Text::npos : text.rfind(delimiter, at - 1);
  }
  if (at == Text::npos) return text;
  return count > 0 ? text.substr(0, at) : text.substr(at + delimiter.size());
}

// The strings are copied end to end and changed in one vectorised loop, unless any is not ASCII.
Vector ChangeCase(const Vector& input, bool upper) {
  Vector result = Concatenate(input.type(), {&input, 1}, input.size());
  if (input.size() == 0) return result;
  const Text* texts = result.values<Text>();
  // Nothing else holds the copy yet.
  auto* bytes = reinterpret_cast<uint8_t*>(const_cast<char*>(texts[0].data()));
  const auto size = static_cast<size_t>(texts[input.size() - 1].end() - texts[0].begin());
  const uint8_t any = Vectorised([bytes, size, first = static_cast<uint8_t>(upper ? 'a' : 'A')] {
    uint8_t seen = 0;
    for (size_t i = 0; i < size; ++i) {
      seen |= bytes[i];
      bytes[i] ^= static_cast<uint8_t>(bytes[i] - first) < 26 ? 0x20 : 0;
    }
    return seen;
  });
  if (any < 0x80) return result;
  return Write(input.type(), {&result, 1}, [upper](std::string& out, Text text) {
    if (IsAscii(text)) {
      out += text;
    } else {
      AppendInCase(out, text, upper);
    }
  });
}

template <bool kUpper>
ExprPtr BindChangeCase(Call& call) {
  call.Coerce(0, kString);
  return call.Finish(Type(call.type(0)), [](std::span<const Vector> args, size_t /*rows*/) {
    return ChangeCase(args[0], kUpper);
  });
}

ExprPtr BindInitials(Call& call) {
  return call.Write(kString, {kString}, [](std::string& out, Text text) {
    for (bool initial = true; !text.empty();) {
      const Text character = TakeChar(text);
      if (character.size() == 1) {
        out += initial ? absl::ascii_toupper(character[0]) : absl::ascii_tolower(character[0]);
      } else {
        AppendInCase(out, character, initial);
      }
      initial = absl::ascii_isspace(character.front());
    }
  });
}

template <bool kLeft, bool kRight>
ExprPtr BindTrim(Call& call) {
  if (call.args.size() == 1) {
    return call.Map(kString, {kString}, [](Text text) {
      while (kLeft && text.starts_with(' ')) text.remove_prefix(1);
      while (kRight && text.ends_with(' ')) text.remove_suffix(1);
      return text;
    });
  }
  return call.Map(kString, {kString, kString}, [](Text text, Text unwanted) {
    while (kLeft && !text.empty() && unwanted.find(FirstChars(text, 1)) != Text::npos)
      TakeChar(text);
    while (kRight && !text.empty()) {
      size_t last = text.size() - 1;
      while (last > 0 && (text[last] & 0xc0) == 0x80) --last;
      if (unwanted.find(text.substr(last)) == Text::npos) break;
      text = text.substr(0, last);
    }
    return text;
  });
}

void AppendRepeated(std::string& out, Text text, int64_t times) {
  if (times <= 0) return;
  CheckValueSize(Int128{times} * text.size());
  if (text.size() == 1) out.append(times, text.front());
  for (; times > 0 && text.size() > 1; --times) out += text;
}

template <bool kLeft>
ExprPtr BindPad(Call& call) {
  return call.Write(kString, {kString, kBigInt, kString},
                    [](std::string& out, Text text, int64_t length, Text pad) {
                      if (length < 0) return false;
                      const int64_t missing = length - static_cast<int64_t>(CountChars(text));
                      if (missing <= 0 || !kLeft) out += FirstChars(text, length);
                      if (missing <= 0) return true;
                      if (pad.empty()) return false;
                      const auto pad_length = static_cast<int64_t>(CountChars(pad));
                      AppendRepeated(out, pad, missing / pad_length);
                      out += FirstChars(pad, missing % pad_length);
                      if (kLeft) out += text;
                      return true;
                    });
}

ExprPtr BindReverse(Call& call) {
  return call.Write(kString, {kString}, [](std::string& out, Text text) {
    out = text;
    if (IsAscii(text)) {
      std::ranges::reverse(out);
      return;
    }
    while (!text.empty()) {
      const Text character = TakeChar(text);
      character.copy(out.data() + text.size(), character.size());
    }
  });
}

ExprPtr BindReplace(Call& call) {
  return call.Write(
      kString, {kString, kString, kString}, [](std::string& out, Text text, Text from, Text to) {
        for (size_t at = 0; !from.empty() && (at = FindPart(text, from)) != Text::npos;) {
          out.append(text.data(), at).append(to);
          if (to.size() > from.size()) CheckValueSize(out.size());
          text.remove_prefix(at + from.size());
        }
        out += text;
      });
}

ExprPtr BindTranslate(Call& call) {
  return call.Write(
      kString, {kString, kString, kString}, [](std::string& out, Text text, Text from, Text to) {
        while (!text.empty()) {
          const Text character = TakeChar(text);
          const size_t at = from.find(character);
          out += at == Text::npos
                     ? character
                     : FirstChars(to.substr(BytesOfChars(to, CountChars(from.substr(0, at)))), 1);
        }
      });
}

ExprPtr BindByteLength(Call& call) {
  return call.Map(kInt, {kString}, [](Text text) { return static_cast<int64_t>(text.size()); });
}

ExprPtr BindLength(Call& call) {
  return call.Map(kInt, {kString},
                  [](Text text) { return static_cast<int64_t>(CountChars(text)); });
}

constexpr Function kStringFunctions[] = {
    {"concat ||", 1, kAnyNumber, "concat(a, ...)", "The arguments joined, or NULL if any is NULL",
     BindConcat},
    {"concat_ws", 2, kAnyNumber, "concat_ws(separator, a, ...)",
     "The strings and arrays that are not NULL, joined", BindConcatWithSeparator},
    {"substr substring mid", 2, 3, "substr(s, start[, length])",
     "Part of s. A negative start counts from the end", BindSubstring},
    {"substring_index", 3, 3, "substring_index(s, delimiter, n)",
     "s up to the nth delimiter, or after it if n is negative and counts from the end",
     [](Call& c) {
       return c.Map(kString, {kString, kString, kBigInt}, [](Text s, Text delimiter, int64_t n) {
         return SubstringIndex(s, delimiter, n);
       });
     }},
    {"length", 1, 1, "length(s)", "The number of characters in a string, or of bytes in a binary",
     [](Call& c) { return c.type(0).id == kBinary ? BindByteLength(c) : BindLength(c); }},
    {"character_length char_length", 1, 1, "character_length(s)", "The number of characters",
     BindLength},
    {"octet_length", 1, 1, "octet_length(s)", "The number of bytes", BindByteLength},
    {"upper ucase", 1, 1, "upper(s)", "s in upper case", BindChangeCase<true>},
    {"lower lcase", 1, 1, "lower(s)", "s in lower case", BindChangeCase<false>},
    {"initcap", 1, 1, "initcap(s)", "s with only each word's initial in upper case", BindInitials},
    {"trim", 1, 2, "trim(s[, characters])", "s without outer spaces", BindTrim<true, true>},
    {"ltrim", 1, 2, "ltrim(s[, characters])", "s without leading spaces", BindTrim<true, false>},
    {"rtrim", 1, 2, "rtrim(s[, characters])", "s without trailing spaces", BindTrim<false, true>},
    {"lpad", 3, 3, "lpad(s, length, pad)", "s padded on the left, or cut", BindPad<true>},
    {"rpad", 3, 3, "rpad(s, length, pad)", "s padded on the right, or cut", BindPad<false>},
    {"repeat", 2, 2, "repeat(s, n)", "s written n times",
     [](Call& c) {
       return c.Write(kString, {kString, kBigInt},
                      [](std::string& out, Text s, int64_t n) { AppendRepeated(out, s, n); });
     }},
    {"space", 1, 1, "space(n)", "n spaces",
     [](Call& c) {
       return MakeCall("repeat", {MakeConstant(std::string(" "), kString), c.args[0]});
     }},
    {"reverse", 1, 1, "reverse(s)", "The characters of s in reverse order", BindReverse},
    {"replace", 3, 3, "replace(s, old, new)", "s with each old replaced by new", BindReplace},
    {"translate", 3, 3, "translate(s, from, to)",
     "s with each character of from replaced by the one at its place in to, or dropped",
     BindTranslate},
};

}  // namespace

std::span<const Function> StringFunctions() { return kStringFunctions; }

}  // namespace colonnade
