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

void AppendValues(std::string& out, const PartitionValues& values) {
  for (const Value& value : values) AppendTaggedValue(out, value);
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

ManagedTable::Listed::Listed(PartitionList list) : partitions(std::move(list)) {
  for (const auto& [values, location] : partitions) {
    if (!location.empty()) {
      header += kLocationTag;
      AppendSized(header, location);
    }
    AppendValues(header, values);
  }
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
      state_{.listed = std::make_shared<const Listed>(PartitionList())},
      manifest_(store, folder, id_),
      is_new_(is_new) {
  if (peers_turn_) return;
  state_ = Load(manifest_, nullptr);
  data_ = DataOf(*definition_, state_);
}

ManagedTable::State ManagedTable::Load(Manifest& manifest, const Snapshot* at) const {
  const ManifestContents contents = manifest.Load(at).value_or(ManifestContents());
  const size_t width = definition_->partition_columns;
  PartitionList partitions;
  for (ByteReader header(contents.header); !header.done();) {
    std::string location;
    if (header.rest().starts_with(kLocationTag)) {
      header.Byte();
      location = header.Sized();
    }
    partitions.emplace_hint(partitions.end(), ReadValues(header, width), std::move(location));
  }
  SegmentsByPartition segments;
  for (const ManifestPart& part : contents.parts) {
    ByteReader label(part.label);
    const PartitionValues values = ReadValues(label, label.done() ? 0 : width);
    if (!values.empty()) partitions.try_emplace(values);
    segments[values].push_back({part.stored, part.mask});
  }
  return {std::make_shared<const Listed>(std::move(partitions)), std::move(segments)};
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
  state_ = Load(manifest_, &snapshot);
  data_ = DataOf(*definition_, state_);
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

std::shared_ptr<const TableData> ManagedTable::DataOf(const SqlTable& table, const State& state) {
  auto data = std::make_shared<TableData>(table.ColumnTypes());
  for (const auto& [values, segments] : state.segments) {
    for (const HeldSegment& held : segments) data->parts.push_back(held.AsPart(table, values));
  }
  return data;
}

ManifestContents ManagedTable::ContentsOf(const SqlTable& table, const State& state) {
  ManifestContents contents{.header = state.listed->header, .shape = ShapeOf(table)};
  for (const auto& [values, segments] : state.segments) {
    std::string label;
    AppendValues(label, values);
    for (const auto& [stored, mask] : segments) contents.parts.push_back({stored, mask, label});
  }
  return contents;
}

std::vector<PartitionEntry> ManagedTable::ListPartitions() {
  const std::scoped_lock lock(mutex_);
  FollowPeers();
  std::vector<PartitionEntry> entries;
  for (const auto& [values, location] : state_.listed->partitions) {
    entries.push_back({values, location});
  }
  return entries;
}

void ManagedTable::Retire() {
  const std::scoped_lock lock(mutex_);
  retired_ = true;
  manifest_.Erase();
}

}  // namespace colonnade
