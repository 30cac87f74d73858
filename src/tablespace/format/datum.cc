#include "tablespace/format/datum.h"

#include <algorithm>
#include <bit>

#include "types/type.h"

namespace colonnade::tablespace {
namespace {

uint8_t FoldCase(char byte) { return byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte; }

std::string_view WithoutPadding(std::string_view text) {
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

int RankOf(const Datum& value) {
  return static_cast<int>(value.is_number() ? StorageClass::kInteger : value.kind());
}

// A number exactly: the nearest double, and how far an integer lies from that.
std::pair<double, int> SplitNumber(const Datum& number) {
  if (number.kind() == StorageClass::kReal) return {number.real(), 0};
  const auto nearest = static_cast<double>(number.integer());
  if (nearest > -0x1p53 && nearest < 0x1p53) return {nearest, 0};
  return {nearest, static_cast<int>(number.integer() - static_cast<Int128>(nearest))};
}

}  // namespace

int CompareText(std::string_view a, std::string_view b, Collation collation) {
  if (collation == Collation::kBinary) return a.compare(b);
  if (collation == Collation::kRTrim) return WithoutPadding(a).compare(WithoutPadding(b));
  for (size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    if (const int order = FoldCase(a[i]) - FoldCase(b[i]); order != 0) return order;
  }
  return (a.size() > b.size()) - (a.size() < b.size());
}

int CompareAny(const Datum& a, const Datum& b, Collation collation) {
  if (const int order = RankOf(a) - RankOf(b); order != 0 || a.is_null()) return order;
  if (a.has_bytes()) {
    return CompareText(a.bytes(), b.bytes(), a.is_text() ? collation : Collation::kBinary);
  }
  const auto order = SplitNumber(a) <=> SplitNumber(b);
  return (order > 0) - (order < 0);
}

void AppendNumber(std::string& out, const Datum& number) {
  std::array<char, 32> text;
  const bool is_real = number.kind() == StorageClass::kReal;
  const char* end = is_real ? fmt::format_to(text.data(), "{}", number.real())
                            : std::to_chars(text.begin(), text.end(), number.integer()).ptr;
  const std::string_view written(text.data(), end);
  out += written;
  if (is_real && written.find_first_of(".en") == std::string_view::npos) out += ".0";
}

void AppendDatum(std::string& out, const Datum& value) {
  AppendRaw(out, value.kind());
  if (value.has_bytes()) AppendSized(out, value.bytes());
  if (value.kind() == StorageClass::kInteger) AppendRaw(out, value.integer());
  if (value.kind() == StorageClass::kReal) AppendRaw(out, value.real());
}

Datum ReadDatum(ByteReader& in) {
  switch (in.Raw<StorageClass>()) {
    case StorageClass::kInteger:
      return Datum::Integer(in.Raw<int64_t>());
    case StorageClass::kReal:
      return Datum::Real(in.Raw<double>());
    case StorageClass::kText:
      return Datum::Text(in.Sized());
    case StorageClass::kBlob:
      return Datum::Blob(in.Sized());
    default:
      return {};
  }
}

void AppendSortKey(std::string& out, const Datum& value, Collation collation, bool descending) {
  const size_t start = out.size();
  out += static_cast<char>(RankOf(value));
  if (value.is_number()) {
    constexpr uint64_t kSign = uint64_t{1} << 63;
    const auto [nearest, rest] = SplitNumber(value);
    const auto bits = std::bit_cast<uint64_t>(nearest + 0.0);  // Which has no negative zero.
    AppendBigEndian(out, (bits & kSign) != 0 ? ~bits : bits | kSign);
    AppendBigEndian(out, rest + 0x8000, 2);
  } else if (value.has_bytes()) {
    if (!value.is_text()) collation = Collation::kBinary;
    for (const char byte :
         collation == Collation::kRTrim ? WithoutPadding(value.bytes()) : value.bytes()) {
      // Zero ends the text, so it and one take two bytes.
      if (static_cast<uint8_t>(byte) <= 1) {
        out += {'\1', static_cast<char>(byte + 1)};
      } else {
        out += collation == Collation::kNoCase ? static_cast<char>(FoldCase(byte)) : byte;
      }
    }
    out += '\0';
  }
  for (size_t i = start; descending && i < out.size(); ++i) out[i] = static_cast<char>(~out[i]);
}

}  // namespace colonnade::tablespace
