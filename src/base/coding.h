#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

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
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  bool done() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }

  std::string_view Bytes(size_t count) {
    if (count > rest_.size()) [[unlikely]] {
      throw Error(ErrorCode::kDamaged, "A stored record ends too early");
    }
    const std::string_view bytes(rest_.data(), count);
    rest_.remove_prefix(count);
    return bytes;
  }

  uint8_t Byte() { return static_cast<uint8_t>(Bytes(1).front()); }

  uint64_t Varint() {
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      const uint8_t byte = Byte();
      value |= uint64_t{byte & 0x7fU} << (shift % 64);
      if (byte < 0x80) [[likely]] {
        return value;
      }
    }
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
  std::string_view rest_;
};

}  // namespace colonnade
