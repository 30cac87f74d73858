#include "cells/row_format.h"

#include <algorithm>

namespace colonnade {
namespace {

constexpr unsigned kOpMask = 7;
constexpr unsigned kIsUnlisted = 1 << 3;
constexpr unsigned kHasTtl = 1 << 4;
constexpr unsigned kIsDeleted = 1 << 5;
constexpr size_t kMaxEntryOverhead = 10 * kMaxVarintBytes;

char* WriteStep(char* out, int64_t from, int64_t to) {
  const uint64_t step = static_cast<uint64_t>(to) - static_cast<uint64_t>(from);
  return WriteVarint(out, (step << 1) ^ (0 - (step >> 63)));
}

char* WriteDetails(char* out, const Entry& entry) {
  const bool unlisted = entry.column == kUnlisted;
  *out++ = static_cast<char>(static_cast<unsigned>(entry.op) | (unlisted ? kIsUnlisted : 0) |
                             (entry.ttl_millis != 0 ? kHasTtl : 0) |
                             (entry.is_deleted() ? kIsDeleted : 0));
  if (unlisted) out = WriteSized(WriteVarint(out, entry.family), entry.qualifier);
  if (entry.ttl_millis != 0) out = WriteVarint(out, entry.ttl_millis);
  return entry.is_deleted() ? WriteInt64(out, entry.deleted_at) : out;
}

}  // namespace

void FailUnknownColumn() {
  Fail(ErrorCode::kDamaged, "A stored row names a column that its table does not have");
}

bool RunParser::Details(Entry& entry) {
  const unsigned flags = in_.Byte();
  entry.op = static_cast<Op>(flags & kOpMask);
  if (entry.op > Op::kPut) Fail(ErrorCode::kDamaged, "A stored row has an unknown kind of cell");
  if ((flags & kIsUnlisted) != 0) {
    entry.family = static_cast<uint32_t>(in_.Varint());
    entry.qualifier = in_.Sized();
  }
  if ((flags & kHasTtl) != 0) entry.ttl_millis = static_cast<int64_t>(in_.Varint());
  if ((flags & kIsDeleted) != 0) entry.deleted_at = in_.Raw<int64_t>();
  return (flags & kIsUnlisted) != 0;
}

void DecodeRun(std::string_view run, const Dictionary& dictionary, std::vector<Entry>& entries) {
  entries.clear();
  if (run.empty()) return;
  for (RunParser parser(run); !parser.done();) {
    Entry& entry = entries.emplace_back();
    const uint64_t column = parser.Column();
    entry.time = parser.time();
    entry.written_at = parser.written_at();
    if (!parser.has_details() || !parser.Details(entry)) {
      if (column >= dictionary.columns.size()) FailUnknownColumn();
      entry.column = static_cast<uint32_t>(column);
      entry.family = dictionary.columns[column].family;
      entry.qualifier = dictionary.columns[column].qualifier;
    } else if (entry.family > dictionary.family_names.size()) {
      FailUnknownColumn();
    }
    entry.value = parser.Value();
  }
}

std::string_view EncodeRun(std::span<const Entry> entries, std::string& buffer) {
  size_t room = 1 + sizeof(int64_t);
  for (const Entry& entry : entries) {
    room += kMaxEntryOverhead + entry.qualifier.size() + entry.value.size();
  }
  if (buffer.size() < room) buffer.resize(room);

  Layout layout = Layout::kPlain;
  int64_t time = entries.front().time;
  int64_t written_at = 0;
  char* out = WriteInt64(buffer.data() + 1, time);
  for (const Entry& entry : entries) {
    const bool listed = entry.column != kUnlisted;
    const bool detailed =
        !listed || entry.is_marker() || entry.ttl_millis != 0 || entry.is_deleted();
    const bool timed = entry.time != time || entry.written_at != written_at;
    out = WriteVarint(out, (listed ? entry.column << RunParser::kFlagBits : 0) |
                               (detailed ? RunParser::kHasDetails : 0) |
                               (timed ? RunParser::kHasTime : 0));
    if (entry.written_at != written_at)
      out = WriteStep(WriteVarint(out, 0), written_at, entry.written_at);
    if (timed) out = WriteStep(out, time, entry.time);
    time = entry.time;
    written_at = entry.written_at;
    if (detailed) {
      layout = Layout::kMixed;
      out = WriteDetails(out, entry);
    }
    out = WriteSized(out, entry.value);
  }
  buffer.front() = static_cast<char>(layout);
  return {buffer.data(), out};
}

std::string EncodeChunkedHead(uint64_t entries) {
  std::string head(1, static_cast<char>(Layout::kChunked));
  AppendVarint(head, entries);
  return head;
}

uint64_t DecodeChunkedHead(std::string_view head) { return ByteReader(head.substr(1)).Varint(); }

void AppendEscaped(std::string& out, std::string_view bytes) {
  for (const char byte : bytes) {
    out.push_back(byte);
    if (byte == '\0') out.push_back('\xff');
  }
  out.append(kEscapedEnd);
}

std::string Escaped(std::string_view bytes) {
  std::string escaped;
  AppendEscaped(escaped, bytes);
  return escaped;
}

void ReadEscaped(ByteReader& in, std::string& bytes) {
  bytes.clear();
  while (true) {
    bytes.append(in.Bytes(in.rest().find('\0')));
    if (in.Bytes(kEscapedEnd.size()) == kEscapedEnd) return;
    bytes.push_back('\0');
  }
}

KeyRange ChunkRange(const std::string& prefix) {
  return {prefix, prefix + std::string(kLastBound) + '\0'};
}

std::string PlaceOf(const Entry& entry) {
  std::string place;
  AppendBigEndian(place, entry.family, sizeof(uint32_t));
  AppendEscaped(place, entry.qualifier);
  place.push_back(static_cast<char>(entry.op));
  AppendBigEndian(place, uint64_t{Entry::kFirstTime} - static_cast<uint64_t>(entry.time));
  return place;
}

}  // namespace colonnade
