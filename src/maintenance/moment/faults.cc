#include "maintenance/moment/faults.h"

#include <algorithm>
#include <memory>

#include "columns/row_mask.h"
#include "service/sealed_json.h"
#include "service/users.h"
#include "tablespace/format/partition.h"

namespace colonnade::maintenance {
namespace {

std::shared_ptr<const Segment> OpenPart(const Moment& moment, const SqlTable& table,
                                        const Moment::Part& part) {
  if (!part.listed.has_file) {
    const auto bytes = std::make_shared<const std::string>(
        ListedBytes(moment.store(), table.id, part.listed.id, moment.snapshot()));
    return std::make_shared<const Segment>(bytes, *bytes,
                                           fmt::format("{} (in the store)", part.listed.id));
  }
  if (!part.file) Fail(ErrorCode::kDamaged, "Segment {} is missing", part.path.string());
  return std::make_shared<const Segment>(part.file, part.file->bytes(), part.path.string());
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

bool FitsTable(const Segment& segment, const SqlTable& table) {
  if (segment.column_count() > table.data_columns().size()) return false;
  for (size_t i = 0; i < segment.column_count(); ++i) {
    if (segment.column(i).header().physical != table.columns[i].type.physical()) return false;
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

std::optional<SegmentFault> FindSegmentFault(const Moment& moment, const SqlTable& table,
                                             const Moment::Part& part) {
  std::shared_ptr<const Segment> segment;
  const auto fault = FaultIn([&] {
    segment = OpenPart(moment, table, part);
    VerifyColumns(*segment);
    if (!table.mapping && !FitsTable(*segment, table)) {
      Fail(ErrorCode::kDamaged, "Segment {} has another table's columns", part.path.string());
    }
    const std::vector<uint32_t> masked =
        RowMask::Decode(ListedMask(moment.store(), table.id, part.listed.id, moment.snapshot()))
            .Since(RowMask());
    if (!masked.empty() && masked.back() >= segment->rows()) {
      Fail(ErrorCode::kDamaged, "The mask of segment {} names rows that it lacks", part.listed.id);
    }
  });
  if (fault) return SegmentFault{*fault};
  if (!FaultIn([&] { VerifyIndexes(*segment); })) return std::nullopt;
  return SegmentFault{fmt::format("A bitmap index in {} is damaged", part.path.string()), true};
}

std::optional<std::string> FindPartitionFault(const tablespace::Version& version, int shard,
                                              const CancelToken& cancel) {
  return FaultIn([&] {
    const std::filesystem::path path = tablespace::PartitionFile(version.folder->path(), shard);
    const tablespace::Partition partition(path);
    if (partition.file_bytes() != version.record.file_bytes.at(shard)) {
      Fail(ErrorCode::kDamaged, "{} is not the file that was deployed", path.string());
    }
    partition.Verify(cancel);
  });
}

std::vector<ServerFileFault> FindServerFileFaults(const std::filesystem::path& database_folder) {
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
