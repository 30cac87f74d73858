#include "cells/bulk_records.h"

#include "cells/row_format.h"

namespace colonnade {
namespace {

constexpr uint64_t kLeave = 0;
constexpr uint64_t kDelete = 1;
constexpr uint64_t kPut = 2;

constexpr unsigned kEditOpMask = 7;
constexpr unsigned kHasTimestamp = 1 << 3;
constexpr unsigned kEditIsUnlisted = 1 << 4;

constexpr size_t kMaxRowBytes = size_t{1} << 30;

// Makes room for `bytes` and the fields that start a payload, and writes the first.
char* StartPayload(size_t batch, size_t bytes, std::string& buffer) {
  if (bytes > kMaxRowBytes) Fail(ErrorCode::kLimit, "A loaded row is over the limit of 1 GiB");
  const size_t room = 2 * kMaxVarintBytes + bytes;
  if (buffer.size() < room) buffer.resize(room);
  return WriteVarint(buffer.data(), batch);
}

}  // namespace

std::string_view EncodeBulkRow(size_t batch, std::span<const BulkRows::Column> columns, size_t row,
                               int64_t timestamp, std::string& buffer) {
  size_t bytes = 0;
  for (const BulkRows::Column& column : columns) {
    CheckSize("value", column.values[row], kMaxValueBytes);
    bytes += kMaxVarintBytes + column.values[row].size();
  }
  char* out = StartPayload(batch, bytes, buffer);
  *out++ = static_cast<char>(timestamp != kNow);
  if (timestamp != kNow) out = WriteInt64(out, timestamp);
  for (const BulkRows::Column& column : columns) {
    const std::string_view value = column.values[row];
    if (value.data() == nullptr) {
      out = WriteVarint(out, column.missing_deletes ? kDelete : kLeave);
    } else {
      out = WriteBytes(WriteVarint(out, kPut + value.size()), value);
    }
  }
  return {buffer.data(), out};
}

std::string_view EncodeBulkCells(size_t batch, std::span<const Edit> cells, std::string& buffer) {
  size_t bytes = 0;
  for (const Edit& cell : cells) {
    bytes += 4 * kMaxVarintBytes + cell.qualifier.size() + cell.value.size();
  }
  char* out = WriteVarint(StartPayload(batch, bytes, buffer), cells.size());
  for (const Edit& cell : cells) {
    const bool unlisted = cell.column == kUnlisted;
    *out++ = static_cast<char>(static_cast<unsigned>(cell.op) | (unlisted ? kEditIsUnlisted : 0) |
                               (cell.timestamp != kNow ? kHasTimestamp : 0));
    out = unlisted ? WriteSized(WriteVarint(out, cell.family), cell.qualifier)
                   : WriteVarint(out, cell.column);
    if (cell.timestamp != kNow) out = WriteInt64(out, cell.timestamp);
    out = WriteSized(out, cell.value);
  }
  return {buffer.data(), out};
}

RecordApplier::RecordApplier(const TableState& table, const BulkFormat& format,
                             const WriteTimes& times, WriteSink& sink, RowWriter::Options options)
    : writer_(table, sink, options),
      format_(format),
      times_(times),
      table_is_empty_(options.table_is_empty),
      dictionary_(table.dictionary->Current()),
      edits_(format.columns.size()) {}

void RecordApplier::Apply(std::span<const SortRecord> records) {
  changes_.clear();
  for (const SortRecord& record : records) {
    ByteReader in(record.payload);
    uint64_t last = format_.batch_starts[in.Varint()] + record.place;
    if (format_.has_cells) last += in.Varint() - 1;
    changes_.push_back({record.key, times_[last], changes_.size()});
  }
  writer_.Write(changes_, [&](size_t id) {
    ByteReader in(records[id].payload);
    in.Varint();
    if (format_.has_cells) return DecodeCells(in, changes_[id].time.timestamp);
    const std::string_view key_before = id == 0 ? last_key_ : records[id - 1].key;
    return DecodeRow(in, table_is_empty_ && records[id].key != key_before);
  });
  if (!records.empty()) last_key_ = records.back().key;
}

std::span<const Edit> RecordApplier::DecodeRow(ByteReader in, bool is_new) {
  const int64_t timestamp = in.Byte() != 0 ? in.Raw<int64_t>() : kNow;
  Edit* edit = edits_.data();
  for (const Edit& column : format_.columns) {
    const uint64_t action = in.Varint();
    if (action == kLeave || (action == kDelete && is_new)) continue;
    edit->op = action == kDelete ? Op::kDeleteColumn : Op::kPut;
    edit->family = column.family;
    edit->column = column.column;
    edit->qualifier = column.qualifier;
    edit->value = in.Bytes(action == kDelete ? 0 : action - kPut);
    edit++->timestamp = timestamp;
  }
  return {edits_.data(), edit};
}

std::span<const Edit> RecordApplier::DecodeCells(ByteReader in, int64_t last_timestamp) {
  edits_.resize(in.Varint());
  int64_t automatic = last_timestamp - std::ssize(edits_);
  for (Edit& edit : edits_) {
    ++automatic;
    const unsigned flags = in.Byte();
    edit.op = static_cast<Op>(flags & kEditOpMask);
    if ((flags & kEditIsUnlisted) != 0) {
      edit.column = kUnlisted;
      edit.family = static_cast<uint32_t>(in.Varint());
      edit.qualifier = in.Sized();
    } else {
      edit.column = static_cast<uint32_t>(in.Varint());
      edit.family = dictionary_->columns[edit.column].family;
      edit.qualifier = dictionary_->columns[edit.column].qualifier;
    }
    if ((flags & kHasTimestamp) != 0) {
      edit.timestamp = in.Raw<int64_t>();
    } else {
      edit.timestamp = times_.distinct() && edit.op != Op::kDeleteVersion ? automatic : kNow;
    }
    edit.value = in.Sized();
  }
  return edits_;
}

}  // namespace colonnade
