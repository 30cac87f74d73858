// Finding and comparing strings. Positions count characters, and the first is 1.

#include <absl/strings/ascii.h>

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "expr/function_table.h"
#include "expr/text/find.h"
#include "types/utf8.h"

namespace colonnade {
namespace {

using enum TypeId;

int64_t PositionAt(Text text, size_t at) {
  return at == Text::npos ? 0 : static_cast<int64_t>(CountChars(text.substr(0, at))) + 1;
}

// The byte at which `part` next starts, from the character `start` on, which counts from 0.
size_t FindFromCharacter(Text text, Text part, int64_t start) {
  if (start < 0 || (start > 0 && start > static_cast<int64_t>(CountChars(text)))) return Text::npos;
  const size_t skipped = BytesOfChars(text, start);
  const size_t at = FindPart(text.substr(skipped), part);
  return at == Text::npos ? at : skipped + at;
}

ExprPtr BindLocate(Call& call) {
  call.Default(2, int64_t{1}, kInt);
  // In Hive, a NULL start finds nothing.
  call.Coerce(2, kBigInt);
  call.args[2] = MakeCall("coalesce", {call.args[2], MakeConstant(int64_t{0}, kInt)});
  return call.Map(kInt, {kString, kString}, [](Text part, Text text, int64_t start) {
    return start < 1 ? 0 : PositionAt(text, FindFromCharacter(text, part, start - 1));
  });
}

std::optional<int64_t> FindOccurrence(Text text, Text part, int64_t start, int64_t occurrence) {
  if (occurrence < 1) return std::nullopt;
  if (start == 0 || text.empty()) return 0;
  size_t at = Text::npos;
  if (start > 0) {
    at = FindFromCharacter(text, part, start - 1);
  } else if (const int64_t from = static_cast<int64_t>(CountChars(text)) + start; from >= 0) {
    at = text.rfind(part, BytesOfChars(text, from));
  }
  for (; occurrence > 1 && at != Text::npos; --occurrence) {
    at = start > 0 ? text.find(part, at + 1) : at == 0 ? Text::npos : text.rfind(part, at - 1);
  }
  return at < text.size() ? PositionAt(text, at) : 0;
}

ExprPtr BindInstr(Call& call) {
  call.Default(2, int64_t{1}, kInt);
  call.Default(3, int64_t{1}, kInt);
  return call.Map(kInt, {kString, kString, kBigInt, kBigInt},
                  [](Text text, Text part, int64_t start, int64_t occurrence) {
                    return FindOccurrence(text, part, start, occurrence);
                  });
}

int64_t FindInSet(Text item, Text list) {
  for (int64_t position = 1;; ++position) {
    const size_t comma = list.find(',');
    if (list.substr(0, comma) == item) return position;
    if (comma == Text::npos) return 0;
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
  constexpr int64_t kMostSteps = 1'000'000'000;
  if (Int128{a.size()} * b.size() > kMostSteps) {
    Fail(ErrorCode::kLimit, "The lengths that `levenshtein` compares may multiply to at most {}",
         kMostSteps);
  }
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

// American Soundex. What is no letter is skipped, and a letter outside A to Z has no code.
bool AppendSoundex(std::string& out, Text text) {
  constexpr Text kCodes = "0123012-02245501262301-202";  // From A. H and W do not part equal codes.
  constexpr size_t kLength = 4;
  char last = 0;
  for (const char c : text) {
    if (out.size() == kLength) break;
    if (!absl::ascii_isascii(c)) return false;
    if (!absl::ascii_isalpha(c)) continue;
    const char code = kCodes[absl::ascii_toupper(c) - 'A'];
    if (out.empty()) {
      out += absl::ascii_toupper(c);
    } else if (code > '0' && code != last) {
      out += code;
    }
    if (code != '-') last = code;
  }
  if (!out.empty()) out.resize(kLength, '0');
  return true;
}

constexpr Function kSearchFunctions[] = {
    {"locate position", 2, 3, "locate(part, s[, start])", "The position of part in s, or 0",
     BindLocate},
    {"instr", 2, 4, "instr(s, part[, start[, n]])",
     "The position of the nth part in s, or 0. A negative start searches back from the end",
     BindInstr},
    {"find_in_set", 2, 2, "find_in_set(s, list)",
     "The position of s among comma-separated items, or 0",
     [](Call& c) {
       return c.Map(kInt, {kString, kString}, [](Text s, Text list) { return FindInSet(s, list); });
     }},
    {"field", 2, kAnyNumber, "field(x, a, ...)",
     "The position of x among the other arguments, or 0",
     [](Call& c) { return c.Compose(DefineField); }},
    {"elt", 2, kAnyNumber, "elt(n, a, ...)", "The nth of the other arguments",
     [](Call& c) { return c.Compose(DefineElement); }},
    {"levenshtein", 2, 2, "levenshtein(a, b)",
     "The number of one-character edits between two strings",
     [](Call& c) {
       return c.Map(kInt, {kString, kString}, [](Text a, Text b) { return EditDistance(a, b); });
     }},
    {"soundex", 1, 1, "soundex(s)", "A code of how an English name sounds",
     [](Call& c) {
       return c.Write(kString, {kString},
                      [](std::string& out, Text s) { return AppendSoundex(out, s); });
     }},
};

}  // namespace

std::span<const Function> SearchFunctions() { return kSearchFunctions; }

}  // namespace colonnade
