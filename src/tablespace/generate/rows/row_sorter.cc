// A row's key is its stream, then in the ordered form its sorting columns, its source and its line.
// Its payload is its other columns, in the plain form.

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

}  // namespace

RowLayout::RowLayout(std::span<const Field> columns, std::vector<KeyColumn> insertion_order)
    : order(std::move(insertion_order)) {
  for (uint32_t i = 0; i < columns.size(); ++i) {
    types.push_back(columns[i].type);
    if (std::ranges::find(order, i, &KeyColumn::column) == order.end()) others.push_back(i);
  }
}

RowSorter::RowSorter(Resources& resources, size_t stream_count)
    : prefix_bytes_((std::bit_width(stream_count) + 7) / 8), sorter_(resources) {}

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
  for (const KeyColumn& key : layout.order) {
    WriteOrdered(batch.columns[key.column], key.descending, {ends.data()});
  }
  WritePlaces(source, rows.lines, {ends.data()});
  const std::vector<char*> key_ends = ends;
  for (const size_t column : layout.others) WritePlain(batch.columns[column], {ends.data()});
  sorter_.Add(batch.rows, [&](size_t row) {
    return SortRecord{.key = {&bytes[starts[row]], key_ends[row]},
                      .payload = {key_ends[row], ends[row]}};
  });
}

void RowSorter::Read(const RowLayout& layout, uint32_t stream,
                     const std::function<void(const Batch&)>& consume) const {
  RecordSorter::Merger merger(sorter_, {PrefixOf(stream), PrefixOf(stream + 1)});
  std::vector<const char*> keys;
  std::vector<const char*> key_ends;
  std::vector<const char*> payloads;
  for (auto records = merger.NextBatch(); !records.empty(); records = merger.NextBatch()) {
    const size_t rows = records.size();
    for (auto* cursors : {&keys, &key_ends, &payloads}) cursors->resize(rows);
    for (size_t row = 0; row < rows; ++row) {
      keys[row] = records[row].key.data() + prefix_bytes_;
      key_ends[row] = records[row].key.data() + records[row].key.size();
      payloads[row] = records[row].payload.data();
    }
    Batch batch{.columns = std::vector<Vector>(layout.types.size()), .rows = rows};
    for (const KeyColumn& key : layout.order) {
      batch.columns[key.column] = ReadOrdered(layout.types[key.column], key.descending, rows,
                                              {keys.data()}, key_ends.data());
    }
    for (const size_t column : layout.others) {
      batch.columns[column] = ReadPlain(layout.types[column], rows, {payloads.data()});
    }
    consume(batch);
  }
}

}  // namespace colonnade::tablespace::generate
