#include "expr/text/letters.h"

#include <clocale>
#include <cwctype>

#include "types/utf8.h"

namespace colonnade {
namespace {

locale_t UnicodeLocale() {
  static const locale_t unicode = [] {
    const locale_t found = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return found != nullptr ? found : newlocale(LC_CTYPE_MASK, "C", nullptr);
  }();
  return unicode;
}

}  // namespace

bool IsUpperCase(std::string_view character) {
  return iswupper_l(CodePointOf(character).value_or(0), UnicodeLocale()) != 0;
}

bool IsLowerCase(std::string_view character) {
  return iswlower_l(CodePointOf(character).value_or(0), UnicodeLocale()) != 0;
}

void AppendInCase(std::string& out, std::string_view text, bool upper) {
  while (!text.empty()) {
    const std::string_view character = TakeChar(text);
    if (upper && character == "ß") {
      out += "SS";
    } else if (const std::optional<uint32_t> point = CodePointOf(character)) {
      AppendCodePoint(out, (upper ? towupper_l : towlower_l)(*point, UnicodeLocale()));
    } else {
      out += character;
    }
  }
}

}  // namespace colonnade
