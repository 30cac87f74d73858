#include "tables/managed/managed_table.h"

#include <utility>

#include "base/checksum.h"
#include "base/coding.h"
#include "types/value_coding.h"

namespace colonnade {
namespace {

constexpr char kLocationTag = 5;

std::vector<Value> ReadValues(ByteReader& in, size_t count) {
  std::vector<Value> values;
  while (values.size() < count) values.push_back(ReadTaggedValue(in));
  return values;
}

// Of all that a statement which writes the table, or reads its manifest, depends on.
uint64_t ShapeOf(const SqlTable& table) {
  std::string shape = fmt::format("{} {}", table.partition_columns, table.location);
  for (const SqlColumn& column : table.columns) {
    AppendSized(shape, column.name);
    AppendSized(shape, column.type.ToString());
  }
  for (const Constraint& constraint : table.constraints) AppendSized(shape, constraint.name);
  return Checksum(shape);
}

}  // namespace

TablePart HeldSegment::AsPart(size_t stored_columns) const {
  return {stored->segment(), mask,
          std::vector<Value>(stored_columns - stored->segment()->column_count())};
}

ManagedTable::ManagedTable(std::shared_ptr<const SqlTable> table, Store& store,
                           SegmentFolder& folder, Resources& resources, std::mutex& publish_mutex,
                           bool is_new)
    : id_(table->id),
      store_(store),
      folder_(folder),
      resources_(resources),
      publish_mutex_(publish_mutex),
      peers_turn_(store.peers() ? store.peers()->LatchOf(fmt::format("table {}", id_)) : nullptr),
      pin_if_temporary_(store.peers() && table->session != 0 ? store.peers()->Pin() : nullptr),
      definition_(std::move(table)),
      manifest_(store, folder, id_),
      is_new_(is_new) {
  if (peers_turn_) return;
  partitions_ = Load(manifest_, nullptr);
  data_ = DataOf(*definition_, partitions_);
}

Partitions ManagedTable::Load(Manifest& manifest, const Snapshot* at) const {
  const ManifestContents contents = manifest.Load(at).value_or(ManifestContents());
  Partitions partitions;
  for (ByteReader header(contents.header); !header.done();) {
    std::string location;
    if (header.rest().starts_with(kLocationTag)) {
      header.Byte();
      location = header.Sized();
    }
    partitions[ReadValues(header, definition_->partition_columns)].location = std::move(location);
  }
  for (const ManifestPart& part : contents.parts) {
    ByteReader label(part.label);
    partitions[ReadValues(label, definition_->partition_columns)].segments.push_back(
        {part.stored, part.mask});
  }
  return partitions;
}

bool ManagedTable::Follow(const Snapshot& snapshot) {
  const std::optional<ManifestStamp> stored = manifest_.StampAt(&snapshot);
  if (!stored) Fail(ErrorCode::kNotFound, "Table `{}` was dropped", definition_->name.name);
  if (data_ && stored->id == manifest_.stamp().id) return true;
  if (stored->id != 0 && stored->shape != ShapeOf(*definition_)) {
    Fail(ErrorCode::kConflict, "Table `{}` was altered meanwhile. Run the statement again.",
         definition_->name.name);
  }
  if (stored->id < manifest_.stamp().id) return false;
  partitions_ = Load(manifest_, &snapshot);
  data_ = DataOf(*definition_, partitions_);
  return true;
}

void ManagedTable::FollowPeers() {
  if (peers_turn_ && !is_new_) Follow(*store_.TakeSnapshot());
}

std::shared_ptr<const TableData> ManagedTable::DataAt(const Snapshot& snapshot) {
  const std::scoped_lock lock(mutex_);
  if (Follow(snapshot)) return data_;
  Manifest earlier(store_, folder_, id_);
  return DataOf(*definition_, Load(earlier, &snapshot));
}

std::shared_ptr<const TableData> ManagedTable::DataOf(const SqlTable& table,
                                                      const Partitions& partitions) {
  auto data = std::make_shared<TableData>(table.ColumnTypes());
  for (const auto& [values, partition] : partitions) {
    for (const HeldSegment& held : partition.segments) {
      TablePart& part = data->parts.emplace_back(held.AsPart(table.data_columns().size()));
      part.partition.insert(part.partition.end(), values.begin(), values.end());
    }
  }
  return data;
}

ManifestContents ManagedTable::ContentsOf(const SqlTable& table, const Partitions& partitions) {
  ManifestContents contents{.shape = ShapeOf(table)};
  for (const auto& [values, partition] : partitions) {
    std::string label;
    for (const Value& value : values) AppendTaggedValue(label, value);
    if (!partition.location.empty()) {
      contents.header += kLocationTag;
      AppendSized(contents.header, partition.location);
    }
    if (partition.segments.empty()) contents.header += label;
    for (const auto& [stored, mask] : partition.segments) {
      contents.parts.push_back({stored, mask, label});
    }
  }
  return contents;
}

std::vector<PartitionEntry> ManagedTable::ListPartitions() {
  const std::scoped_lock lock(mutex_);
  FollowPeers();
  std::vector<PartitionEntry> listed;
  for (const auto& [values, partition] : partitions_)
    listed.push_back({values, partition.location});
  return listed;
}

void ManagedTable::Retire() {
  const std::scoped_lock lock(mutex_);
  retired_ = true;
  manifest_.Erase();
}

}  // namespace colonnade
