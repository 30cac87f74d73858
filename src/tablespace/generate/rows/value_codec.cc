// Every value begins with a tag, which is 0 for NULL. The rest is:
//
//             plain                           ordered
//   integer   as ordered                      its low bytes, highest first. The tag gives their
//                                             number and the sign.
//   double    its bytes                       its bits, arranged to sort, highest first
//   string    its bytes, after their number   its bytes with 00 as 00 FF, then 00 01
//             if the tag cannot hold that
//
// Descending order inverts every byte.

#include "tablespace/generate/rows/value_codec.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <string_view>
#include <type_traits>

namespace colonnade::tablespace::generate {
namespace {

constexpr uint8_t kNullTag = 0;
constexpr uint8_t kValueTag = 1;
// Integers from 0 count their bytes upwards from here, and those from -1 downwards from below it.
constexpr uint8_t kZeroTag = 10;
constexpr uint8_t kLongStringTag = 0xFF;
constexpr uint64_t kSignBit = uint64_t{1} << 63;

template <typename T>
char* PutRaw(T value, char* out) {
  std::memcpy(out, &value, sizeof(value));
  return out + sizeof(value);
}

template <typename T>
T TakeRaw(const char*& in) {
  T value;
  std::memcpy(&value, in, sizeof(value));
  in += sizeof(value);
  return value;
}

int64_t TakeInteger(uint8_t tag, uint8_t invert, const char*& in) {
  const bool negative = tag < kZeroTag;
  uint64_t bits = negative ? UINT64_MAX : 0;
  for (int left = negative ? kZeroTag - 1 - tag : tag - kZeroTag; left > 0; --left) {
    bits = bits << 8 | static_cast<uint8_t>(*in++ ^ invert);
  }
  return static_cast<int64_t>(bits);
}

char* PutInteger(int64_t value, char* out) {
  const auto bits = static_cast<uint64_t>(value);
  const int bytes = static_cast<int>(std::bit_width(value < 0 ? ~bits : bits) + 7) / 8;
  *out++ = static_cast<char>(value < 0 ? kZeroTag - 1 - bytes : kZeroTag + bytes);
  PutRaw(__builtin_bswap64(bits << ((64 - 8 * bytes) % 64)), out);
  return out + bytes;
}

char* PutPlain(int64_t value, char* out) { return PutInteger(value, out); }
char* PutPlain(double value, char* out) { return PutRaw(value, PutRaw(kValueTag, out)); }
char* PutPlain(Int128 value, char* out) { return PutRaw(value, PutRaw(kValueTag, out)); }
char* PutPlain(std::string_view text, char* out) {
  const auto tag = static_cast<uint8_t>(std::min<size_t>(text.size() + 1, kLongStringTag));
  out = PutRaw(tag, out);
  if (tag == kLongStringTag) out = PutRaw(text.size(), out);
  return std::ranges::copy(text, out).out;
}

char* PutOrdered(int64_t value, char* out) { return PutInteger(value, out); }
char* PutOrdered(double value, char* out) {
  if (value != value) return PutRaw(kNullTag, out);
  const auto bits = std::bit_cast<uint64_t>(value + 0.0);
  return PutRaw(__builtin_bswap64(value < 0 ? ~bits : bits | kSignBit), PutRaw(kValueTag, out));
}
char* PutOrdered(std::string_view text, char* out) {
  out = PutRaw(kValueTag, out);
  for (size_t zero = text.find('\0'); zero != std::string_view::npos; zero = text.find('\0')) {
    out = PutRaw<uint8_t>(0xFF, std::copy_n(text.data(), zero + 1, out));
    text.remove_prefix(zero + 1);
  }
  return std::copy_n("\0\1", 2, std::ranges::copy(text, out).out);
}

double TakeOrderedDouble(uint8_t invert, const char*& in) {
  const uint64_t bits = __builtin_bswap64(TakeRaw<uint64_t>(in)) ^ (invert != 0 ? UINT64_MAX : 0);
  return std::bit_cast<double>((bits & kSignBit) != 0 ? bits ^ kSignBit : ~bits);
}

std::string_view TakeOrderedString(uint8_t invert, const char*& in, const char* end,
                                   Vector& owner) {
  const std::string_view rest(in, end);
  const auto mark = static_cast<char>(invert);
  const size_t first_mark = rest.find(mark);
  size_t size = first_mark;
  while ((rest[size + 1] ^ mark) != 1) size = rest.find(mark, size + 2);
  in += size + 2;
  if (invert == 0 && size == first_mark) return {rest.data(), size};
  char* const copy = owner.heap().Allocate(size);
  char* out = copy;
  for (size_t i = 0; i < size; i += rest[i] == mark ? 2 : 1) *out++ = rest[i] ^ mark;
  return {copy, out};
}

template <typename T, typename Put>
[[gnu::flatten]] void WriteValues(const Vector& values, Cursors<char> out, const Put& put) {
  const T* in = values.values<T>();
  const uint8_t* nulls = values.nulls();
  for (size_t row = 0, rows = values.size(); row < rows; ++row) {
    const bool is_null = nulls != nullptr && nulls[row] != 0;
    out[row] = is_null ? PutRaw(kNullTag, out[row]) : put(in[row], out[row]);
  }
}

// `take(tag, cursor, row)` reads what follows a tag that is not NULL's.
template <typename T, typename Take>
[[gnu::flatten]] void ReadValues(Vector& values, uint8_t invert, Cursors<const char> in,
                                 const Take& take) {
  T* out = values.mutable_values<T>();
  for (size_t row = 0, rows = values.size(); row < rows; ++row) {
    const char* at = in[row];
    const uint8_t tag = TakeRaw<uint8_t>(at) ^ invert;
    out[row] = tag == kNullTag ? T{} : take(tag, at, row);
    if (tag == kNullTag) values.mutable_nulls()[row] = 1;
    in[row] = at;
  }
}

}  // namespace

void WritePlaces(size_t source, std::span<const uint64_t> lines, Cursors<char> out) {
  for (size_t row = 0; row < lines.size(); ++row) {
    out[row] = PutInteger(lines[row], PutInteger(source, out[row]));
  }
}

void WritePlain(const Vector& values, Cursors<char> out) {
  WithPhysical(values.type().physical(), [&]<typename T>(T) {
    WriteValues<T>(values, out, [](T value, char* at) { return PutPlain(value, at); });
  });
}

Vector ReadPlain(const Type& type, size_t rows, Cursors<const char> in) {
  Vector values(type, rows);
  WithPhysical(type.physical(), [&]<typename T>(T) {
    ReadValues<T>(values, 0, in, []([[maybe_unused]] uint8_t tag, const char*& at, size_t) -> T {
      if constexpr (std::is_same_v<T, int64_t>) {
        return TakeInteger(tag, 0, at);
      } else if constexpr (std::is_same_v<T, std::string_view>) {
        const size_t size = tag == kLongStringTag ? TakeRaw<size_t>(at) : tag - 1;
        at += size;
        return {at - size, size};
      } else {
        return TakeRaw<T>(at);
      }
    });
  });
  return values;
}

void WriteOrdered(const Vector& values, bool descending, Cursors<char> out) {
  std::vector<char*> starts;
  for (size_t row = 0; descending && row < values.size(); ++row) starts.push_back(out[row]);
  WithPhysical(values.type().physical(), [&]<typename T>(T) {
    if constexpr (!std::is_same_v<T, Int128>) {
      WriteValues<T>(values, out, [](T value, char* at) { return PutOrdered(value, at); });
    }
  });
  for (size_t row = 0; row < starts.size(); ++row) {
    for (char& byte : std::span(starts[row], out[row])) byte = static_cast<char>(~byte);
  }
}

Vector ReadOrdered(const Type& type, bool descending, size_t rows, Cursors<const char> in,
                   const char* const* ends) {
  Vector values(type, rows);
  const uint8_t invert = descending ? 0xFF : 0;
  if (type.physical() == Physical::kInt) {
    ReadValues<int64_t>(values, invert, in, [&](uint8_t tag, const char*& at, size_t) {
      return TakeInteger(tag, invert, at);
    });
  } else if (type.physical() == Physical::kDouble) {
    ReadValues<double>(values, invert, in, [&](uint8_t, const char*& at, size_t) {
      return TakeOrderedDouble(invert, at);
    });
  } else {
    ReadValues<std::string_view>(values, invert, in, [&](uint8_t, const char*& at, size_t row) {
      return TakeOrderedString(invert, at, ends[row], values);
    });
  }
  return values;
}

}  // namespace colonnade::tablespace::generate
