#pragma once

// How each kind of value is written in a frame. docs/protocol.md is the reference.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/coding.h"

namespace colonnade::remote {

// Has `static void Put(std::string& out, const T&)` and `static T Get(Decoder&)`.
template <typename T>
struct Codec;

// Bytes within a received frame, which they keep alive.
struct SharedBytes {
  std::string_view bytes;
  std::shared_ptr<const void> owner = {};
};

// Throws kDamaged, as a ByteReader does.
[[noreturn]] void FailMalformed();

// Reads the values of one frame.
class Decoder : public ByteReader {
 public:
  // An item may take a hundred times more memory than its bytes, so their number is limited too.
  static constexpr size_t kMaxItems = 8'000'000;

  explicit Decoder(SharedBytes frame) : ByteReader(frame.bytes), owner_(std::move(frame.owner)) {}

  template <typename T>
  T Get() {
    return Codec<T>::Get(*this);
  }
  uint64_t AtMost(uint64_t most) {
    const uint64_t value = Varint();
    if (value > most) FailMalformed();
    return value;
  }
  // The length of a list. Throws kLimit past kMaxItems in all.
  size_t Count();

  const std::shared_ptr<const void>& owner() const { return owner_; }

 private:
  std::shared_ptr<const void> owner_;
  size_t items_ = 0;
};

template <typename T>
void Encode(std::string& out, const T& value) {
  Codec<T>::Put(out, value);
}

// Includes bool.
template <std::unsigned_integral T>
struct Codec<T> {
  static void Put(std::string& out, T value) { AppendVarint(out, value); }
  static T Get(Decoder& in) { return static_cast<T>(in.AtMost(std::numeric_limits<T>::max())); }
};

template <typename T>
  requires std::same_as<T, int64_t> || std::same_as<T, double>
struct Codec<T> {
  static void Put(std::string& out, T value) { AppendRaw(out, value); }
  static T Get(Decoder& in) { return in.Raw<T>(); }
};

// An enum is carried once this gives its last value.
template <typename T>
inline constexpr std::optional<T> kLastOf = std::nullopt;

template <typename T>
  requires std::is_enum_v<T>
struct Codec<T> {
  static_assert(kLastOf<T>.has_value());
  static void Put(std::string& out, T value) { AppendVarint(out, static_cast<uint8_t>(value)); }
  static T Get(Decoder& in) { return static_cast<T>(in.AtMost(static_cast<uint8_t>(*kLastOf<T>))); }
};

// A view that is read lasts as long as its frame.
template <typename T>
  requires std::same_as<T, std::string> || std::same_as<T, std::string_view>
struct Codec<T> {
  static void Put(std::string& out, std::string_view value) { AppendSized(out, value); }
  static T Get(Decoder& in) { return T(in.Sized()); }
};

template <>
struct Codec<SharedBytes> {
  static void Put(std::string& out, const SharedBytes& value) { AppendSized(out, value.bytes); }
  static SharedBytes Get(Decoder& in) { return {in.Sized(), in.owner()}; }
};

template <typename T>
struct Codec<std::optional<T>> {
  static void Put(std::string& out, const std::optional<T>& value) {
    Encode(out, value.has_value());
    if (value) Encode(out, *value);
  }
  static std::optional<T> Get(Decoder& in) {
    if (!in.Get<bool>()) return std::nullopt;
    return in.Get<T>();
  }
};

template <typename T>
struct Codec<std::vector<T>> {
  static void Put(std::string& out, std::span<const T> items) {
    AppendVarint(out, items.size());
    for (const T& item : items) Encode(out, item);
  }
  static std::vector<T> Get(Decoder& in) {
    const size_t count = in.Count();
    std::vector<T> items;
    items.reserve(count);
    for (size_t i = 0; i < count; ++i) items.push_back(in.Get<T>());
    return items;
  }
};

// A struct is carried once this lists pointers to its members.
template <typename T>
inline constexpr std::nullptr_t kMembersOf = nullptr;

template <typename T>
  requires(!std::is_null_pointer_v<decltype(kMembersOf<T>)>)
struct Codec<T> {
  static void Put(std::string& out, const T& value) {
    std::apply([&](auto... member) { (Encode(out, value.*member), ...); }, kMembersOf<T>);
  }
  static T Get(Decoder& in) {
    T value{};
    std::apply([&]<typename... Member>(
                   Member T::*... member) { ((value.*member = in.Get<Member>()), ...); },
               kMembersOf<T>);
    return value;
  }
};

}  // namespace colonnade::remote
