#include "tables/managed/managed_table.h"

#include <utility>

#include "base/coding.h"

namespace colonnade {
namespace {

constexpr char kLocationTag = 5;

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

TablePart HeldSegment::AsPart(size_t stored_columns) const {
  return {stored->segment(), mask,
          std::vector<Value>(stored_columns - stored->segment()->column_count())};
}

ManagedTable::ManagedTable(std::shared_ptr<const SqlTable> table, Store& store,
                           SegmentFolder& folder, Resources& resources, std::mutex& publish_mutex)
    : id_(table->id),
      folder_(folder),
      resources_(resources),
      publish_mutex_(publish_mutex),
      definition_(std::move(table)),
      manifest_(store, folder, id_) {
  const ManifestContents contents = manifest_.Load().value_or(ManifestContents());
  for (ByteReader header(contents.header); !header.done();) {
    std::string location;
    if (header.rest().starts_with(kLocationTag)) {
      header.Byte();
      location = header.Sized();
    }
    partitions_[ReadValues(header, definition_->partition_columns)].location = std::move(location);
  }
  for (const ManifestPart& part : contents.parts) {
    ByteReader label(part.label);
    partitions_[ReadValues(label, definition_->partition_columns)].segments.push_back(
        {part.stored, part.mask});
  }
  data_ = DataOf(*definition_, partitions_);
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

ManifestContents ManagedTable::ContentsOf(const Partitions& partitions) {
  ManifestContents contents;
  for (const auto& [values, partition] : partitions) {
    std::string label;
    AppendValues(label, values);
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
