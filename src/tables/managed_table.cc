#include "tables/managed_table.h"

#include "base/coding.h"
#include "manifest/rewriting.h"

namespace colonnade {
namespace {

// An insert rewrites no more than this of what was there before.
constexpr size_t kMaxMergedRows = size_t{1} << 17;
constexpr size_t kMaxMergedBytes = size_t{8} << 20;

void AppendValues(std::string& out, const std::vector<Value>& values) {
  for (const Value& value : values) {
    out.push_back(static_cast<char>(value.index()));
    std::visit(
        [&]<typename T>(const T& held) {
          if constexpr (std::is_same_v<T, std::string>) {
            AppendSized(out, held);
          } else if constexpr (!std::is_same_v<T, std::monostate>) {
            AppendRaw(out, held);
          }
        },
        value);
  }
}

Value ReadValue(ByteReader& in) {
  switch (in.Byte()) {
    case 1:
      return in.Raw<int64_t>();
    case 2:
      return in.Raw<double>();
    case 3:
      return in.Raw<Int128>();
    case 4:
      return std::string(in.Sized());
    default:
      return {};
  }
}

std::vector<Value> ReadValues(ByteReader& in, size_t count) {
  std::vector<Value> values;
  while (values.size() < count) values.push_back(ReadValue(in));
  return values;
}

}  // namespace

ManagedTable::ManagedTable(std::shared_ptr<const SqlTable> table, Store& store,
                           SegmentFolder& folder, Resources& resources, std::mutex& publish_mutex)
    : table_(std::move(table)),
      types_(table_->ColumnTypes()),
      folder_(folder),
      resources_(resources),
      publish_mutex_(publish_mutex),
      manifest_(store, folder, table_->id) {
  const ManifestContents contents = manifest_.Load().value_or(ManifestContents());
  Partitions partitions;
  for (ByteReader header(contents.header); !header.done();) {
    partitions[ReadValues(header, table_->partition_columns)];
  }
  for (const ManifestPart& part : contents.parts) {
    ByteReader label(part.label);
    partitions[ReadValues(label, table_->partition_columns)].push_back(part.stored);
  }
  Publish(std::move(partitions));
}

void ManagedTable::Publish(Partitions partitions) {
  auto data = std::make_shared<TableData>(types_);
  for (const auto& [values, segments] : partitions) {
    for (const auto& stored : segments) data->parts.push_back({stored->segment(), nullptr, values});
  }
  partitions_ = std::move(partitions);
  const std::scoped_lock lock(publish_mutex_);
  data_ = std::move(data);
}

std::vector<std::vector<Value>> ManagedTable::ListPartitions() {
  const std::scoped_lock lock(mutex_);
  std::vector<std::vector<Value>> listed;
  for (const auto& [values, segments] : partitions_) listed.push_back(values);
  return listed;
}

void ManagedTable::MergeSmallTail(std::vector<std::shared_ptr<StoredSegment>>& segments) const {
  // A segment joins the merge unless it is more than twice all that follow it, so each row is
  // rewritten a logarithmic number of times.
  size_t first = segments.size();
  for (size_t rows = 0, bytes = 0; first > 0; --first) {
    const Segment& segment = *segments[first - 1]->segment();
    if (rows > 0 && segment.rows() > 2 * rows) break;
    rows += segment.rows();
    bytes += segment.bytes().size();
    if (rows > kMaxMergedRows || bytes > kMaxMergedBytes) break;
  }
  if (segments.size() - first < 2) return;
  std::vector<TablePart> parts;
  for (const auto& stored : std::span(segments).subspan(first))
    parts.push_back({stored->segment()});
  segments.resize(first);
  const auto rows = ReadParts(stored_types(), std::move(parts));
  for (auto& merged : WriteSegments(
           [&] { return rows->Next(); },
           SegmentCutter(stored_types(), std::nullopt, resources_.segment_bytes()), folder_)) {
    segments.push_back(std::move(merged));
  }
}

void ManagedTable::Commit(const Partitions& added, bool overwrite, WriteBatch batch) {
  const std::scoped_lock lock(mutex_);
  if (retired_) Fail(ErrorCode::kNotFound, "Table `{}` was dropped", table_->name.name);
  Partitions next = partitions_;
  for (const auto& [values, segments] : added) {
    auto& held = next[values];
    if (overwrite) held.clear();
    held.insert(held.end(), segments.begin(), segments.end());
    MergeSmallTail(held);
  }
  ManifestContents contents;
  for (const auto& [values, segments] : next) {
    std::string label;
    AppendValues(label, values);
    if (segments.empty()) contents.header += label;
    for (const auto& stored : segments) contents.parts.push_back({stored, nullptr, label});
  }
  manifest_.Commit(contents, std::move(batch));
  Publish(std::move(next));
}

void ManagedTable::Retire() {
  const std::scoped_lock lock(mutex_);
  retired_ = true;
  manifest_.Erase();
}

}  // namespace colonnade
