#include "maintenance/moment/faults.h"

#include <algorithm>
#include <memory>

#include "columns/row_mask.h"
#include "node/shared_files.h"
#include "s3/objects.h"
#include "service/sealed_json.h"
#include "service/users.h"
#include "store/scratch_dir.h"
#include "tablespace/format/partition.h"

namespace colonnade::maintenance {
namespace {

std::shared_ptr<const Segment> OpenPart(const Moment& moment, const SqlTable& table,
                                        const Moment::Part& part, const std::string& name) {
  if (part.file) return std::make_shared<const Segment>(part.file, part.file->bytes(), name);
  return Segment::InMemory(
      ListedBytes(moment.store(), table.id, part.listed.id, moment.snapshot()));
}

// A region is checked when it is first asked for.
void VerifyColumns(const Segment& segment) {
  for (size_t i = 0; i < segment.column_count(); ++i) {
    const Column& column = segment.column(i);
    column.DictionaryBytes();
    for (size_t block = 0; block < segment.blocks(); ++block) column.BlockBytes(block);
  }
}

void VerifyIndexes(const Segment& segment) {
  for (size_t i = 0; i < segment.column_count(); ++i) {
    if (const Segment* index = segment.column(i).index()) VerifyColumns(*index);
  }
}

// One with no label stores the partition columns too. Any may lack the last data columns.
bool FitsTable(const Segment& segment, const ListedSegment& listed, const SqlTable& table) {
  const size_t stored_after = listed.has_label ? 0 : table.partition_columns;
  if (segment.column_count() < stored_after) return false;
  const size_t data = segment.column_count() - stored_after;
  if (data > table.data_columns().size()) return false;
  for (size_t i = 0; i < segment.column_count(); ++i) {
    const size_t place = i < data ? i : table.data_columns().size() + i - data;
    if (segment.column(i).header().physical != table.columns[place].type.physical()) return false;
  }
  return true;
}

}  // namespace

std::optional<std::string> FaultIn(const std::function<void()>& read) try {
  read();
  return std::nullopt;
} catch (const Error& error) {
  if (error.code() == ErrorCode::kCancelled) throw;
  return error.what();
}

std::optional<std::string> FaultIn(const Moment& moment, const std::function<void()>& read) try {
  read();
  return std::nullopt;
} catch (const Error& error) {
  if (!moment.IsFaultOfData(error)) throw;
  return error.what();
}

std::optional<SegmentFault> FindSegmentFault(const Moment& moment, const SqlTable& table,
                                             const Moment::Part& part) {
  const std::string name =
      part.listed.has_file ? part.path.string() : fmt::format("{} in the store", part.listed.id);
  const auto fault = [&](std::string_view what) {
    return SegmentFault{fmt::format("Segment {} {}", name, what)};
  };
  if (part.listed.has_file && !part.file) return fault("is missing");
  std::shared_ptr<const Segment> segment;
  std::vector<uint32_t> masked;
  try {
    segment = OpenPart(moment, table, part, name);
    VerifyColumns(*segment);
    masked =
        RowMask::Decode(ListedMask(moment.store(), table.id, part.listed.id, moment.snapshot()))
            .Since(RowMask());
  } catch (const Error& error) {
    if (!moment.IsFaultOfData(error)) throw;
    // The segment's own message has advice for a query.
    return error.code() == ErrorCode::kDamaged ? fault("is damaged") : SegmentFault{error.what()};
  }
  if (!table.mapping && !FitsTable(*segment, part.listed, table))
    return fault("has another table's columns");
  if (!masked.empty() && masked.back() >= segment->rows()) return fault("has a damaged mask");
  if (!FaultIn([&] { VerifyIndexes(*segment); })) return std::nullopt;
  return SegmentFault{fault("has a damaged index").message, /*only_in_index=*/true};
}

CheckedPartition CheckPartition(const Moment& moment, const tablespace::Version& version, int shard,
                                const CancelToken& cancel) {
  CheckedPartition checked;
  const auto check = [&](const std::filesystem::path& path, const std::string& name) {
    try {
      const tablespace::Partition partition(path);
      partition.Verify(cancel);
      if (partition.file_bytes() == version.record.file_bytes.at(shard)) {
        checked.file = std::make_shared<const MappedFile>(path);
        return;
      }
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kDamaged) throw;
    }
    Fail(ErrorCode::kDamaged, "{} is damaged", name);
  };
  checked.fault = FaultIn(moment, [&] {
    if (!moment.in_cluster()) return check(version.FileOf(shard), version.FileOf(shard));
    ScratchDir scratch(moment.temp_dir());
    const std::filesystem::path copy = scratch.NewFileName();
    const std::string url = tablespace::PartitionUrl(version.storage, version.record, shard);
    s3::Download(url, copy);
    check(copy, url);
  });
  return checked;
}

std::vector<ServerFileFault> FindServerFileFaults(Instance& instance) {
  instance.files().Refresh();
  const std::filesystem::path database_folder = DatabaseFolder(instance);
  std::vector<ServerFileFault> faults;
  if (const auto fault = FaultIn([&] { ReadUsers(database_folder); })) {
    faults.push_back({"the users", *fault});
  }
  std::error_code none_saved;
  for (const std::filesystem::path& file :
       std::filesystem::directory_iterator(database_folder / "saved-queries", none_saved)) {
    if (file.extension() != ".json") continue;
    if (const auto fault = FaultIn([&] { ReadSealedJson(file, "Remove it"); })) {
      faults.push_back({"saved queries", *fault});
    }
  }
  return faults;
}

std::string LabelOf(const tablespace::Version& version) {
  return fmt::format("version {} of tablespace `{}`", version.record.number,
                     version.record.tablespace);
}

}  // namespace colonnade::maintenance
