// How rows are stored. The store's format version covers this layout.
//
// Each access group keeps a row as one head entry, under the bare row key. A head is either a run
// of entries or, for a large row, a note that its runs are in the group's chunk space.
//
//   head    run | kChunked, varint: at least the number of entries in the row
//           [an id: 8 bytes, by which a peer that read the row sees that it has changed since]
//   run     kPlain or kMixed, time: 8 bytes, entry...      (kPlain if no entry has details)
//   entry   varint: column id << 2 | has details << 1 | has a new time
//           [[0, zigzag varint: its written_at less that of the entry before]
//            zigzag varint: its time less that of the entry before]
//           [details]
//           varint length, value
//   details byte: op | unlisted << 3 | has TTL << 4 | deleted << 5
//           [varint family, varint length, qualifier] [varint TTL in ms] [deleted at: 8 bytes]
//
// So a typical cell costs two bytes beyond its value. Entries sort by family id, qualifier, op
// (which puts delete markers ahead of their scope) and descending time.
//
// A head that is a run, or absent, may also have amendments: see deferred_puts.h.
//
// A column with many versions under a limit may have a tally: an entry in the place of a version
// delete marker for the greatest time, whose value is in cells/row_editor.cc. It may be discarded.
//
// A chunk's key is the escaped row key, then a bound: the place of the last entry that it may
// hold, or 0xff for the row's last chunk. One seek therefore finds the chunk for any place. A
// missing chunk is an empty one.
//
//   place   family: 4 bytes, escaped qualifier, op, descending time: 8 bytes
//   escaped each 0x00 as 0x00 0xff, and 0x00 0x01 at the end

#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/coding.h"
#include "cells/dictionary.h"
#include "cells/edit.h"

namespace colonnade {

// One version of a cell, or a delete marker. It owns nothing.
struct Entry {
  static constexpr int64_t kNotDeleted = std::numeric_limits<int64_t>::max();
  static constexpr int64_t kFirstTime = std::numeric_limits<int64_t>::max();

  // Places to seek to.
  static Entry FamilyStart(uint32_t family) { return {.op = Op::kDeleteRow, .family = family}; }
  static Entry FirstVersion(uint32_t family, std::string_view qualifier) {
    return {.family = family, .qualifier = qualifier};
  }
  static Entry TallyOf(uint32_t family, std::string_view qualifier) {
    return {.op = Op::kDeleteVersion, .family = family, .qualifier = qualifier};
  }
  static Entry AfterColumn(uint32_t family, std::string_view qualifier) {
    return {.op = Op::kIncrement, .family = family, .qualifier = qualifier};
  }

  bool is_marker() const { return op != Op::kPut; }
  bool is_tally() const { return is_marker() && !value.empty(); }
  bool is_deleted() const { return deleted_at != kNotDeleted; }

  Op op = Op::kPut;
  uint32_t family = 0;  // 0 in a row's delete marker.
  uint32_t column = kUnlisted;
  std::string_view qualifier;
  std::string_view value;
  // The timestamp, with its bits inverted in a family that puts the oldest first.
  int64_t time = kFirstTime;
  // When it was written, or 0 if that is its timestamp.
  int64_t written_at = 0;
  int64_t ttl_millis = 0;
  // In a family that keeps deleted cells, the least timestamp of a delete that hid this one.
  int64_t deleted_at = kNotDeleted;
};

inline int CompareColumns(const Entry& a, const Entry& b) {
  if (a.family != b.family) return a.family < b.family ? -1 : 1;
  if (a.column == b.column && a.column != kUnlisted) return 0;
  // Most qualifiers differ at once, which spares a call.
  if (!a.qualifier.empty() && !b.qualifier.empty() && a.qualifier[0] != b.qualifier[0]) {
    return static_cast<uint8_t>(a.qualifier[0]) - static_cast<uint8_t>(b.qualifier[0]);
  }
  return a.qualifier.compare(b.qualifier);
}

struct EntryOrder {
  bool operator()(const Entry& a, const Entry& b) const {
    if (const int order = CompareColumns(a, b); order != 0) return order < 0;
    return a.op != b.op ? a.op < b.op : a.time > b.time;
  }
};

enum class Layout : uint8_t { kPlain, kMixed, kChunked };

// No bytes stand for an empty run.
inline Layout LayoutOf(std::string_view stored) {
  return stored.empty() ? Layout::kMixed : static_cast<Layout>(stored.front());
}

// Steps through a run, which must not be empty. Call Column, then Details if has_details, then
// Value, for each entry.
class RunParser {
 public:
  static constexpr uint64_t kHasTime = 1;
  static constexpr uint64_t kHasDetails = 2;
  static constexpr int kFlagBits = 2;

  explicit RunParser(std::string_view run) : in_(run.substr(1)), time_(in_.Raw<uint64_t>()) {}

  bool done() const { return in_.done(); }
  int64_t time() const { return static_cast<int64_t>(time_); }
  int64_t written_at() const { return static_cast<int64_t>(written_at_); }
  bool has_details() const { return (tag_ & kHasDetails) != 0; }

  uint64_t Column() {
    tag_ = in_.Varint();
    if ((tag_ & kHasTime) != 0) [[unlikely]] {
      uint64_t step = Step();
      if (step == 0) {
        written_at_ += Step();
        step = Step();
      }
      time_ += step;
    }
    return tag_ >> kFlagBits;
  }

  // Returns whether the entry spells out its own column.
  bool Details(Entry& entry);
  std::string_view Value() { return in_.Sized(); }

 private:
  uint64_t Step() {
    const uint64_t zigzag = in_.Varint();
    return (zigzag >> 1) ^ (0 - (zigzag & 1));
  }

  ByteReader in_;
  uint64_t time_;
  uint64_t written_at_ = 0;
  uint64_t tag_ = 0;
};

[[noreturn]] void FailUnknownColumn();

// Steps through the versions in a run whose layout is kPlain.
class PlainRun {
 public:
  PlainRun(std::string_view run, const Dictionary& dictionary)
      : parser_(run), columns_(dictionary.columns) {}

  // Returns false at the end.
  bool Next() {
    if (parser_.done()) return false;
    const uint64_t id = parser_.Column();
    if (id >= columns_.size()) FailUnknownColumn();
    starts_column_ = std::exchange(column_, &columns_[id]) != &columns_[id];
    value_ = parser_.Value();
    return true;
  }

  const Dictionary::Column& column() const { return *column_; }
  bool starts_column() const { return starts_column_; }
  int64_t time() const { return parser_.time(); }
  int64_t written_at() const { return parser_.written_at(); }
  std::string_view value() const { return value_; }

 private:
  RunParser parser_;
  std::span<const Dictionary::Column> columns_;
  const Dictionary::Column* column_ = nullptr;
  bool starts_column_ = false;
  std::string_view value_;
};

// Replaces `entries`, whose views then point into `run` and `dictionary`.
void DecodeRun(std::string_view run, const Dictionary& dictionary, std::vector<Entry>& entries);
// Returns the run, which lies in `buffer`. `entries` must not be empty.
std::string_view EncodeRun(std::span<const Entry> entries, std::string& buffer);

std::string EncodeChunkedHead(uint64_t entries);
uint64_t DecodeChunkedHead(std::string_view head);

inline constexpr std::string_view kLastBound = "\xff";

inline constexpr std::string_view kEscapedEnd("\0\1", 2);

// Escaping keeps the order of byte strings, and makes none a prefix of another.
void AppendEscaped(std::string& out, std::string_view bytes);
std::string Escaped(std::string_view bytes);
void ReadEscaped(ByteReader& in, std::string& bytes);

// Where the chunks of a row lie, given its escaped key.
KeyRange ChunkRange(const std::string& prefix);
std::string PlaceOf(const Entry& entry);

// Writes what AppendVarint does into room that the caller has made, and returns its end.
inline char* WriteVarint(char* out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80);
  *out++ = static_cast<char>(value);
  return out;
}

inline char* WriteBytes(char* out, std::string_view bytes) {
  return std::ranges::copy(bytes, out).out;
}

inline char* WriteSized(char* out, std::string_view bytes) {
  return WriteBytes(WriteVarint(out, bytes.size()), bytes);
}

inline char* WriteInt64(char* out, int64_t number) {
  std::memcpy(out, &number, sizeof(number));
  return out + sizeof(number);
}

inline constexpr size_t kMaxVarintBytes = 10;

}  // namespace colonnade
