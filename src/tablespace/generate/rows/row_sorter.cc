// A row's head is its stream and its first sorting column. Its tail is its other sorting columns,
// its source and its line. Those are in the ordered form. Its payload is the rest, in the plain
// one.

#include "tablespace/generate/rows/row_sorter.h"

#include <algorithm>
#include <bit>
#include <memory>
#include <numeric>
#include <utility>

#include "base/coding.h"
#include "tablespace/generate/rows/value_codec.h"

namespace colonnade::tablespace::generate {
namespace {

// Room for each row's record, as where it starts. The last entry is the total.
std::vector<size_t> PlanRoom(const Batch& rows) {
  // The stream, source and line take less than two values.
  std::vector<size_t> room(rows.rows + 1, kValueOverhead * (rows.columns.size() + 2));
  for (const Vector& column : rows.columns) {
    if (column.type().physical() != Physical::kBytes) continue;
    const auto* texts = column.values<std::string_view>();
    for (size_t row = 0; row < rows.rows; ++row) room[row] += 2 * texts[row].size();
  }
  std::exclusive_scan(room.begin(), room.end(), room.begin(), size_t{0});
  return room;
}

Batch DecodeRows(const RowLayout& layout, std::span<const EncodedRow> rows, size_t stream_bytes) {
  Batch batch{.columns = std::vector<Vector>(layout.types.size()), .rows = rows.size()};
  std::vector<const char*> cursors(rows.size());
  std::vector<const char*> ends(rows.size());
  const auto start = [&](size_t cursor, std::string_view bytes) {
    cursors[cursor] = bytes.data();
    ends[cursor] = bytes.data() + bytes.size();
  };
  const auto read = [&](const KeyColumn& key, size_t count) {
    return ReadOrdered(layout.types[key.column], key.descending, count, {cursors.data()},
                       ends.data());
  };
  if (!layout.order.empty()) {
    // The rows of a pack share one head, which is read once.
    std::vector<uint32_t> head_of(rows.size());
    uint32_t heads = 0;
    for (size_t row = 0; row < rows.size(); ++row) {
      const std::string_view head = rows[row].head;
      if (row == 0 || head.data() != rows[row - 1].head.data())
        start(heads++, head.substr(stream_bytes));
      head_of[row] = heads - 1;
    }
    batch.columns[layout.order.front().column] = read(layout.order.front(), heads).Take(head_of);
    for (size_t row = 0; row < rows.size(); ++row) start(row, rows[row].tail);
    for (const KeyColumn& key : std::span(layout.order).subspan(1)) {
      batch.columns[key.column] = read(key, rows.size());
    }
  }
  for (size_t row = 0; row < rows.size(); ++row) cursors[row] = rows[row].payload.data();
  for (const size_t column : layout.others) {
    batch.columns[column] = ReadPlain(layout.types[column], rows.size(), {cursors.data()});
  }
  return batch;
}

}  // namespace

RowLayout::RowLayout(std::span<const Field> columns, std::vector<KeyColumn> insertion_order)
    : order(std::move(insertion_order)) {
  for (uint32_t i = 0; i < columns.size(); ++i) {
    types.push_back(columns[i].type);
    if (std::ranges::find(order, i, &KeyColumn::column) == order.end()) others.push_back(i);
  }
}

RowSorter::RowSorter(Resources& resources, size_t stream_count)
    : resources_(resources),
      prefix_bytes_((std::bit_width(stream_count) + 7) / 8),
      sorter_(resources) {}

std::string RowSorter::PrefixOf(uint32_t stream) const {
  std::string prefix;
  AppendBigEndian(prefix, stream, prefix_bytes_);
  return prefix;
}

void RowSorter::Add(const RowLayout& layout, size_t source, const Records& rows,
                    std::span<const uint32_t> streams) {
  const Batch& batch = rows.fields;
  const std::vector<size_t> starts = PlanRoom(batch);
  const auto bytes = std::make_unique_for_overwrite<char[]>(starts.back());
  std::vector<char*> ends(batch.rows);
  for (size_t row = 0; row < batch.rows; ++row) {
    char* out = &bytes[starts[row]];
    for (size_t i = prefix_bytes_; i-- > 0;) *out++ = static_cast<char>(streams[row] >> (8 * i));
    ends[row] = out;
  }
  std::vector<char*> head_ends = ends;
  for (const KeyColumn& key : layout.order) {
    WriteOrdered(batch.columns[key.column], key.descending, {ends.data()});
    if (&key == layout.order.data()) head_ends = ends;
  }
  WritePlaces(source, rows.lines, {ends.data()});
  const std::vector<char*> tail_ends = ends;
  for (const size_t column : layout.others) WritePlain(batch.columns[column], {ends.data()});
  std::vector<EncodedRow> encoded;
  encoded.reserve(batch.rows);
  for (size_t row = 0; row < batch.rows; ++row) {
    encoded.push_back({{&bytes[starts[row]], head_ends[row]},
                       {head_ends[row], tail_ends[row]},
                       {tail_ends[row], ends[row]}});
  }
  PackerOfThisThread().Add(encoded);
}

RowPacker& RowSorter::PackerOfThisThread() {
  const std::scoped_lock lock(mutex_);
  const size_t share = resources_.segment_bytes() / resources_.pool.threads();
  return packers_.try_emplace(std::this_thread::get_id(), sorter_, share).first->second;
}

void RowSorter::EndAdding() {
  resources_.pool.ForEach(packers_.size(), [&](size_t i, size_t /*worker*/) {
    std::next(packers_.begin(), i)->second.Flush();
  });
  packers_.clear();
  sorter_.Partition();
}

void RowSorter::Read(const RowLayout& layout, uint32_t stream,
                     const std::function<void(const Batch&)>& consume) const {
  RowUnpacker unpacker(sorter_, {PrefixOf(stream), PrefixOf(stream + 1)});
  for (auto rows = unpacker.Next(); !rows.empty(); rows = unpacker.Next()) {
    consume(DecodeRows(layout, rows, prefix_bytes_));
  }
}

}  // namespace colonnade::tablespace::generate
