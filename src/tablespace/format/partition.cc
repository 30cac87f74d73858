#include "tablespace/format/partition.h"

#include "base/checksum.h"
#include "tablespace/format/running_checksum.h"
#include "tablespace/format/stored_table.h"

namespace colonnade::tablespace {

struct Partition::State {
  explicit State(const std::filesystem::path& path);

  std::shared_ptr<const PartitionBytes> bytes;
  Trailer trailer;
  PartitionSchema schema;
  std::vector<std::unique_ptr<const StoredTable>> tables;
};

Partition::State::State(const std::filesystem::path& path)
    : bytes(std::make_shared<const PartitionBytes>(path)) {
  constexpr size_t kUsualDirectoryBytes = size_t{32} << 10;
  const std::string_view file = bytes->file.bytes();
  if (file.size() < sizeof(Trailer)) bytes->FailDamaged();
  const size_t tail = std::min(file.size(), kUsualDirectoryBytes);
  bytes->Fetch(file.size() - tail, tail);
  const size_t end = file.size() - sizeof(Trailer);
  trailer = ByteReader(file.substr(end)).Raw<Trailer>();
  if (trailer.magic != Trailer::kMagic && file.starts_with("SQLite format 3")) {
    Fail(ErrorCode::kUnsupported,
         "{} is a SQLite file. Make the tablespace again with `colonnade tablespace generate`.",
         bytes->name);
  }
  if (trailer.magic != Trailer::kMagic || trailer.directory_offset > end) bytes->FailDamaged();
  if (trailer.version != Trailer::kVersion) {
    Fail(ErrorCode::kUnsupported, "The partition {} has format version {}. Use a newer Colonnade.",
         bytes->name, trailer.version);
  }
  const std::string_view encoded = file.substr(0, end).substr(trailer.directory_offset);
  if (Checksum(encoded) != trailer.directory_checksum) bytes->FailDamaged();
  Directory directory = DecodeDirectory(encoded);
  schema = std::move(directory.schema);
  if (directory.tables.size() != schema.tables.size()) bytes->FailDamaged();
  for (size_t i = 0; i < schema.tables.size(); ++i) {
    tables.push_back(std::make_unique<const StoredTable>(bytes, schema.tables[i],
                                                         std::move(directory.tables[i])));
  }
}

Partition::Partition(const std::filesystem::path& path)
    : state_(std::make_unique<const State>(path)) {}

Partition::~Partition() = default;

void Partition::Verify(const CancelToken& cancel) const {
  constexpr size_t kPieceBytes = size_t{4} << 20;
  const std::string_view body =
      state_->bytes->file.bytes().substr(0, state_->trailer.directory_offset);
  RunningChecksum checksum;
  for (size_t at = 0; at < body.size(); at += kPieceBytes) {
    cancel.ThrowIfCancelled();
    checksum.Add(body.substr(at, kPieceBytes));
  }
  if (checksum.value() != state_->trailer.body_checksum) state_->bytes->FailDamaged();
}

const PartitionSchema& Partition::schema() const { return state_->schema; }

uint64_t Partition::file_bytes() const { return state_->bytes->file.bytes().size(); }

uint64_t Partition::rows(size_t table) const { return state_->tables[table]->run().rows(); }

const StoredTable& Partition::table(size_t table) const { return *state_->tables[table]; }

const PartitionSchema& CommonSchema(const Partitions& partitions) {
  if (partitions.empty()) Fail(ErrorCode::kInvalid, "A tablespace needs at least one partition");
  const auto& [first_shard, first] = *partitions.begin();
  for (const auto& [shard, partition] : partitions) {
    if (partition->schema() != first->schema()) {
      Fail(ErrorCode::kInvalid,
           "Partitions {} and {} differ in their tables or indexes. Generate them together.",
           first_shard, shard);
    }
  }
  return first->schema();
}

TableData WholeTable(const Partitions& partitions, size_t table) {
  const TableSchema& schema = partitions.begin()->second->schema().tables[table];
  TableData data;
  for (const ColumnSchema& column : schema.columns) data.types.push_back(column.type());
  int64_t rows = 0;
  for (const auto& [shard, partition] : partitions) {
    const StoredRun& run = partition->table(table).run();
    for (size_t i = 0; i < run.segment_count(); ++i) {
      data.parts.push_back({.segment = run.segment(i), .first_row_id = rows});
      rows += static_cast<int64_t>(data.parts.back().segment->rows());
    }
    if (schema.replicated) break;
  }
  return data;
}

}  // namespace colonnade::tablespace
