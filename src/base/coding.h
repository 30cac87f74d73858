#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "base/error.h"

namespace colonnade {

inline void AppendVarint(std::string& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) out.push_back(static_cast<char>(value | 0x80));
  out.push_back(static_cast<char>(value));
}

inline void AppendSized(std::string& out, std::string_view bytes) {
  AppendVarint(out, bytes.size());
  out.append(bytes);
}

// Appends the bytes of `value` as they lie in memory. Stored formats are little-endian.
template <typename T>
  requires std::is_trivially_copyable_v<T>
void AppendRaw(std::string& out, const T& value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof(T));
}

// Appends the low `bytes` bytes of `value`, highest first, so that byte order is numeric order.
inline void AppendBigEndian(std::string& out, uint64_t value, size_t bytes = 8) {
  while (bytes-- > 0) out.push_back(static_cast<char>(value >> (8 * bytes)));
}

// Reads what the Append functions wrote. Running past the end throws kDamaged.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : next_(bytes.data()), end_(next_ + bytes.size()) {}

  bool done() const { return next_ == end_; }
  std::string_view rest() const { return {next_, end_}; }

  std::string_view Bytes(size_t count) {
    if (count > static_cast<size_t>(end_ - next_)) [[unlikely]] {
      FailTooShort();
    }
    return {std::exchange(next_, next_ + count), count};
  }

  uint8_t Byte() {
    if (done()) [[unlikely]] {
      FailTooShort();
    }
    return static_cast<uint8_t>(*next_++);
  }

  uint64_t Varint() {
    // A row has two for each cell, and nearly all are of one byte or two.
    const uint64_t first = Byte();
    if (first < 0x80) return first;
    uint64_t byte = Byte();
    uint64_t value = (first & 0x7f) | (byte & 0x7f) << 7;
    for (unsigned shift = 14; byte >= 0x80; shift += 7) [[unlikely]] {
      byte = Byte();
      value |= (byte & 0x7f) << (shift % 64);
    }
    return value;
  }

  std::string_view Sized() { return Bytes(Varint()); }

  template <typename T>
  T Raw() {
    T value;
    std::memcpy(&value, Bytes(sizeof(T)).data(), sizeof(T));
    return value;
  }

  uint64_t BigEndian(size_t bytes = 8) {
    uint64_t value = 0;
    for (const char byte : Bytes(bytes)) value = value << 8 | static_cast<uint8_t>(byte);
    return value;
  }

 private:
  [[noreturn, gnu::cold, gnu::noinline]] static void FailTooShort() {
    throw Error(ErrorCode::kDamaged, "A stored record ends too early");
  }

  const char* next_;
  const char* end_;
};

}  // namespace colonnade
