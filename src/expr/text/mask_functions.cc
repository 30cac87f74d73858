// Hiding the letters and digits of strings, integers and dates.

#include <algorithm>

#include "base/error.h"
#include "expr/function_table.h"
#include "expr/text/letters.h"
#include "expr/time/civil.h"
#include "types/number.h"
#include "types/text.h"
#include "types/utf8.h"

namespace colonnade {
namespace {

using enum TypeId;

enum class MaskedPart : uint8_t { kAll, kFirst, kLast, kAllButFirst, kAllButLast };

// Reads the optional constants of a call in turn.
class MaskArguments {
 public:
  explicit MaskArguments(const Call& call) : call_(call) {}

  int64_t Number(int64_t usual) {
    if (!HasNext()) return usual;
    const ExprPtr number = MakeCast(call_.args[index_], kInt);
    if (IsNullConstant(number)) call_.Reject(index_, "an integer");
    return std::get<int64_t>(number->constant);
  }

  // Empty for -1, which leaves characters as they are.
  std::string Character(Text usual) {
    if (!HasNext()) return std::string(usual);
    if (call_.type(index_).is_integer()) {
      const int64_t point = std::get<int64_t>(call_.Constant(index_));
      std::string character;
      if (point >= 0 && point <= 0x10ffff) AppendCodePoint(character, static_cast<uint32_t>(point));
      return character;
    }
    const ExprPtr text = MakeCast(call_.args[index_], kString);
    return std::string(FirstChars(std::get<std::string>(text->constant), 1));
  }

 private:
  bool HasNext() {
    if (++index_ >= call_.args.size()) return false;
    const Value& value = call_.Constant(index_);
    return value != Value() && value != Value(std::string());
  }

  const Call& call_;
  size_t index_ = 0;
};

class Mask {
 public:
  Mask(MaskedPart part, MaskArguments arguments)
      : part_(part),
        count_(part == MaskedPart::kAll ? 0 : std::max<int64_t>(arguments.Number(4), 0)),
        upper_(arguments.Character("X")),
        lower_(arguments.Character("x")),
        digit_(arguments.Character("n")),
        other_(arguments.Character("")),
        number_(arguments.Number(1)),
        day_(arguments.Number(1)),
        month_(arguments.Number(0)),
        year_(arguments.Number(0)) {
    if (number_ < 0 || number_ > 9) number_ = 1;
    if (day_ != kKeep && (day_ < 1 || day_ > 31)) day_ = 1;
    if (month_ < kKeep || month_ > 11) month_ = 0;
  }

  void Append(std::string& out, Text text) const {
    const size_t length = CountChars(text);
    for (size_t i = 0; !text.empty(); ++i) {
      const Text character = TakeChar(text);
      const std::string& cover = IsUpperCase(character)   ? upper_
                                 : IsLowerCase(character) ? lower_
                                 : IsDigit(character[0])  ? digit_
                                                          : other_;
      out += Covers(i, length) && !cover.empty() ? cover : character;
    }
  }

  uint64_t OfInteger(int64_t value) const {
    const std::string digits = std::to_string(value < 0 ? -static_cast<uint64_t>(value) : value);
    uint64_t masked = 0;
    for (size_t i = 0; i < digits.size(); ++i) {
      masked = masked * 10 + (Covers(i, digits.size()) ? number_ : digits[i] - '0');
    }
    return value < 0 ? -masked : masked;
  }

  std::optional<int64_t> OfDate(int64_t date) const {
    if (year_ < kKeep || year_ > 9999) return std::nullopt;
    const int64_t first = StartOfMonth(year_ == kKeep ? YearOf(date) : year_,
                                       month_ == kKeep ? MonthOf(date) : month_ + 1);
    const int64_t masked = first + (day_ == kKeep ? DayOf(date) : day_) - 1;
    return masked <= EndOfMonth(first) ? std::optional(masked) : std::nullopt;
  }

 private:
  static constexpr int64_t kKeep = -1;

  bool Covers(size_t place, size_t length) const {
    const bool in_first = place < count_;
    const bool in_last = length - place <= count_;
    return part_ == MaskedPart::kFirst         ? in_first
           : part_ == MaskedPart::kLast        ? in_last
           : part_ == MaskedPart::kAllButFirst ? !in_first
                                               : !in_last;
  }

  MaskedPart part_;
  size_t count_;
  std::string upper_;
  std::string lower_;
  std::string digit_;
  std::string other_;
  int64_t number_;
  int64_t day_;
  int64_t month_;  // From 0.
  int64_t year_;
};

// Hive masks a CHAR with its padding, and gives the longest CHAR or VARCHAR.
ExprPtr WithPadding(const ExprPtr& text) {
  if (text->type.id != kChar) return text;
  return Call{"padded", {text}}.Finish(
      kString, [](std::span<const Vector> args, size_t /*rows*/) { return FormatFields(args[0]); });
}

Type MaskedTextType(const Type& type) {
  return type.id == kChar      ? Type::Char(UINT8_MAX)
         : type.id == kVarchar ? Type::Varchar(UINT16_MAX)
                               : type;
}

template <MaskedPart kPart>
ExprPtr BindMask(Call& call) {
  const Mask mask(kPart, MaskArguments(call));
  const Type type = call.type(0);
  if (type.is_nested()) call.Reject(0, "a string, an integer or a date");
  call.bound_args = call.args.size() - 1;
  if (type.id == kDate) return call.Map(type, [mask](int64_t date) { return mask.OfDate(date); });
  if (type.is_integer()) {
    return call.Map(type, [mask, wrap = Wrapper(type)](int64_t n) {
      return std::optional(wrap(mask.OfInteger(n)));
    });
  }
  if (!type.is_text()) return MakeNull(type);
  call.args[0] = WithPadding(call.args[0]);
  return MakeCast(
      call.Write(kString, {}, [mask](std::string& out, Text s) { mask.Append(out, s); }),
      MaskedTextType(type));
}

ExprPtr BindMaskHash(Call& call) {
  if (!call.type(0).is_text()) return MakeNull(call.type(0));
  return MakeCast(MakeCall("sha2", {WithPadding(call.args[0]), MakeConstant(int64_t{256}, kInt)}),
                  MaskedTextType(call.type(0)));
}

constexpr Function kMaskFunctions[] = {
    {"mask", 1, 9, "mask(x[, upper, lower, digit, other, number, day, month, year])",
     "x with letters as X or x and digits as n, or as given. -1 keeps that kind",
     BindMask<MaskedPart::kAll>},
    {"mask_first_n", 1, 10, "mask_first_n(x[, n, ...])",
     "x with its first n characters masked, by default 4", BindMask<MaskedPart::kFirst>},
    {"mask_last_n", 1, 10, "mask_last_n(x[, n, ...])", "x with its last n characters masked",
     BindMask<MaskedPart::kLast>},
    {"mask_show_first_n", 1, 10, "mask_show_first_n(x[, n, ...])",
     "x with all but its first n characters masked", BindMask<MaskedPart::kAllButFirst>},
    {"mask_show_last_n", 1, 10, "mask_show_last_n(x[, n, ...])",
     "x with all but its last n characters masked", BindMask<MaskedPart::kAllButLast>},
    {"mask_hash", 1, 1, "mask_hash(x)", "The SHA-256 digest of a string, and NULL for another type",
     BindMaskHash},
};

}  // namespace

std::span<const Function> MaskFunctions() { return kMaskFunctions; }

}  // namespace colonnade
