// The 32-bit hashes by which Hive buckets rows.

#include <bit>
#include <cmath>
#include <cstring>

#include "base/coding.h"
#include "base/error.h"
#include "expr/call_context.h"
#include "expr/function_table.h"
#include "types/calendar.h"
#include "types/nested.h"

namespace colonnade {
namespace {

using enum TypeId;
using Hashes = std::vector<uint32_t>;

uint32_t FoldHalves(uint64_t bits) { return static_cast<uint32_t>(bits ^ bits >> 32); }

uint32_t HashOfBytes(uint32_t hash, Text bytes) {
  for (const char byte : bytes) hash = hash * 31 + static_cast<int8_t>(byte);
  return hash;
}

// That of a Java BigDecimal without trailing zeros.
uint32_t HashOfDecimal(Int128 value, int scale) {
  for (; scale > 0 && value % 10 == 0; --scale) value /= 10;
  uint32_t hash = 0;
  for (int shift = 96; shift >= 0; shift -= 32) {
    hash = hash * 31 + static_cast<uint32_t>((value < 0 ? -value : value) >> shift);
  }
  return (value < 0 ? -hash : hash) * 31 + scale;
}

uint32_t HashOfInteger(const Type& type, Int128 value, const TimeZone& zone) {
  switch (type.id) {
    case kBigInt:
      return FoldHalves(static_cast<uint64_t>(value));
    case kDecimal:
      return HashOfDecimal(value, type.scale);
    case kTimestamp:
      return FoldHalves(static_cast<uint64_t>(SecondsOf(zone.ToInstant(value))) << 30 |
                        NanosOfDay(value) % kNanosPerSecond);
    case kTimestampLocal:
      return FoldHalves(SecondsOf(value)) +
             51 * static_cast<uint32_t>(NanosOfDay(value) % kNanosPerSecond);
    case kIntervalDayTime:
      return (17 * 37 + FoldHalves(static_cast<uint64_t>(value / kNanosPerSecond))) * 37 +
             static_cast<uint32_t>(value % kNanosPerSecond);
    default:
      return static_cast<uint32_t>(value);
  }
}

// Murmur3 with Hive's seed, and with its reading of the last bytes as signed.
uint32_t Murmur(Text bytes) {
  const auto mix = [](uint32_t word) { return std::rotl(word * 0xcc9e2d51U, 15) * 0x1b873593U; };
  uint32_t hash = 104'729;
  ByteReader reader(bytes);
  while (reader.rest().size() >= 4)
    hash = std::rotl(hash ^ mix(reader.Raw<uint32_t>()), 13) * 5 + 0xe6546b64;
  uint32_t tail = 0;
  for (int shift = 0; !reader.done(); shift += 8) {
    tail ^= static_cast<uint32_t>(static_cast<int8_t>(reader.Byte())) << shift;
  }
  hash ^= mix(tail) ^ static_cast<uint32_t>(bytes.size());
  hash = (hash ^ hash >> 16) * 0x85ebca6b;
  hash = (hash ^ hash >> 13) * 0xc2b2ae35;
  return hash ^ hash >> 16;
}

uint32_t MurmurOfBits(uint64_t bits, size_t size) {
  std::string bytes;
  AppendBigEndian(bytes, bits, size);
  return Murmur(bytes);
}

struct RowHasher {
  template <typename T>
  uint32_t OfInteger(const Type& type, T value) const {
    if (!murmur || type.id <= kTinyInt) return HashOfInteger(type, value, zone);
    if (type.id == kBigInt) return MurmurOfBits(value, 8);
    return MurmurOfBits(HashOfInteger(type, value, zone), type.id == kSmallInt ? 2 : 4);
  }

  // Hive's Murmur takes the bits for an integer, and hashes the bits of that as a floating number.
  uint32_t OfFloating(const Type& type, double value) const {
    if (std::isnan(value)) value = std::numeric_limits<double>::quiet_NaN();
    if (type.id == kFloat) {
      const auto bits = std::bit_cast<int32_t>(static_cast<float>(value));
      return murmur ? MurmurOfBits(std::bit_cast<uint32_t>(static_cast<float>(bits)), 4) : bits;
    }
    const auto bits = std::bit_cast<int64_t>(value);
    return murmur ? MurmurOfBits(std::bit_cast<uint64_t>(static_cast<double>(bits)), 8)
                  : FoldHalves(bits);
  }

  Hashes OfColumns(std::span<const Vector> columns, size_t rows) const {
    Hashes hashes(rows);
    for (const Vector& column : columns) {
      const Hashes next = Of(column);
      for (size_t row = 0; row < rows; ++row) hashes[row] = hashes[row] * 31 + next[row];
    }
    return hashes;
  }

  Hashes OfNested(const Vector& values) const {
    const TypeId id = values.type().id;
    const Unnested parts = Unnest(values);
    if (id == kStruct) return OfColumns(parts.children, values.size());
    std::vector<Hashes> children;
    for (const Vector& child : parts.children) {
      children.push_back(RowHasher{murmur && (id != kMap || children.empty()), zone}.Of(child));
    }
    Hashes hashes(values.size());
    for (size_t row = 0; row < hashes.size(); ++row) {
      if (id == kUnion) {
        hashes[row] = children[parts.tags[row]][row];
        continue;
      }
      for (size_t i = parts.offsets[row]; i < parts.offsets[row + 1]; ++i) {
        hashes[row] = id == kArray ? hashes[row] * 31 + children[0][i]
                                   : hashes[row] + (children[0][i] ^ children[1][i]);
      }
    }
    return hashes;
  }

  Hashes Of(const Vector& values) const {
    const Type& type = values.type();
    if (type.is_nested()) return OfNested(values);
    Hashes hashes(values.size());
    WithPhysical(type.physical(), [&]<typename T>(T) {
      for (size_t row = 0; row < hashes.size(); ++row) {
        if (values.IsNull(row)) continue;
        const T value = values.values<T>()[row];
        if constexpr (std::is_same_v<T, Text>) {
          hashes[row] = murmur ? Murmur(value) : HashOfBytes(type.id == kString ? 0 : 1, value);
        } else if constexpr (std::is_same_v<T, double>) {
          hashes[row] = OfFloating(type, value);
        } else {
          hashes[row] = OfInteger(type, value);
        }
      }
    });
    return hashes;
  }

  bool murmur;
  const TimeZone& zone;
};

template <bool kMurmur>
ExprPtr BindRowHash(Call& call) {
  for (const ExprPtr& arg : call.args) {
    // Hive hashes these as they happen to lie in its memory.
    if (kMurmur && (arg->type.Contains(kDecimal) || arg->type.Contains(kTimestamp) ||
                    arg->type.Contains(kTimestampLocal))) {
      Fail(ErrorCode::kUnsupported, "`murmur_hash` of a {} is not supported. Cast it to a string",
           arg->type.ToString());
    }
  }
  return call.Finish(kInt, [hasher = RowHasher{kMurmur, *CallScope::Current().zone}](
                               std::span<const Vector> args, size_t rows) {
    const Hashes hashes = hasher.OfColumns(args, rows);
    Vector result(kInt, rows);
    Fill(result.mutable_values<int64_t>(), rows,
         [bits = hashes.data()](size_t row) { return static_cast<int32_t>(bits[row]); });
    return result;
  });
}

constexpr Function kHashFunctions[] = {
    {"hash", 0, kAnyNumber, "hash(a, ...)", "Hive's 32-bit hash of the arguments",
     BindRowHash<false>},
    {"murmur_hash", 0, kAnyNumber, "murmur_hash(a, ...)",
     "The hash by which Hive 3 and later bucket rows", BindRowHash<true>},
};

}  // namespace

std::span<const Function> HashFunctions() { return kHashFunctions; }

}  // namespace colonnade
