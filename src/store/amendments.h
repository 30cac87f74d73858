#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/write_batch.h"

namespace colonnade {

// How an entry reads that was amended since it was last put. The store gives amendments no meaning.
//
//   kMark, varint count, each as a varint length and its bytes, then the base
struct AmendedValue {
  static constexpr char kMark = '\xff';

  static bool IsMarked(std::string_view value) { return value.starts_with(kMark); }
  // Points into `value`. Returns nothing if that has another form.
  static std::optional<AmendedValue> Parse(std::string_view value);
  std::string Encode() const;

  std::string_view base;                     // What was put, or no bytes if nothing was.
  std::vector<std::string_view> amendments;  // Oldest first.
};

// What a store adds if a read costs it a round trip: a write that needs none. Thread-safe.
class Amender {
 public:
  // An entry's amendments weigh at most kRoom together. Each weighs its bytes, or kLeastWeight.
  static constexpr size_t kRoom = size_t{64} << 10;
  static constexpr size_t kLeastWeight = kRoom / 16;

  virtual ~Amender() = default;

  // Adds an amendment to an entry, which need not exist, and lists `key` in `log`. Atomic and
  // synced. Returns false, having changed nothing, if there is no room or a peer was in the way, as
  // one is that has written the entry at a later time than `time`.
  virtual bool Amend(SpaceId space, std::string_view key, std::string_view amendment, int64_t time,
                     SpaceId log) = 0;
};

}  // namespace colonnade
