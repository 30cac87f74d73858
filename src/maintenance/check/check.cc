#include "maintenance/check/check.h"

#include <set>

#include "maintenance/check/inspection.h"
#include "maintenance/moment/faults.h"

namespace colonnade::maintenance {
namespace {

uint64_t BytesToCheck(const Moment& moment) {
  uint64_t bytes = 0;
  // A store that cannot tell is reported elsewhere.
  FaultIn([&] {
    for (const Moment::Cells& cells : moment.cells()) {
      for (const SpaceId space : SpacesOf(*cells.schema)) {
        bytes += moment.store().EstimateSize(space).bytes;
      }
    }
  });
  for (const Moment::Columns& columns : moment.columns()) {
    for (const Moment::Part& part : columns.parts) {
      bytes += part.bytes;
    }
  }
  for (const tablespace::VersionPtr& version : moment.versions()) {
    for (const auto& [shard, size] : version->record.file_bytes) bytes += size;
  }
  return bytes;
}

void CheckTables(Inspection& inspection) {
  std::set<TableName> with_sound_cells;
  for (const Moment::Cells& cells : inspection.moment.cells()) {
    if (CheckCells(inspection, cells) && cells.name) with_sound_cells.insert(*cells.name);
  }
  for (const Moment::Columns& columns : inspection.moment.columns()) {
    const std::optional<TableMapping>& mapping = columns.table->mapping;
    if (!mapping) {
      CheckManagedTable(inspection, columns);
    } else if (with_sound_cells.contains(mapping->wide_table)) {
      CheckMirror(inspection, columns);
    }
  }
}

void CheckVersion(Inspection& inspection, const tablespace::Version& version) {
  const std::vector<std::pair<int, uint64_t>> files(version.record.file_bytes.begin(),
                                                    version.record.file_bytes.end());
  std::vector<std::string> faults(files.size());
  inspection.job.pool().ForEach(files.size(), [&](size_t i, size_t /*worker*/) {
    faults[i] = CheckPartition(inspection.moment, version, files[i].first, inspection.job.cancel())
                    .fault.value_or("");
    inspection.job.Advance(files[i].second);
  });
  ++inspection.report.tablespace_versions;
  std::erase(faults, "");
  if (faults.empty()) return;
  inspection.Lost(LabelOf(version), SomeOf(faults),
                  fmt::format("Drop the tablespace and deploy it again (this version came from "
                              "{}), or restore a backup",
                              version.record.source));
}

}  // namespace

CheckReport CheckDatabase(Instance& instance, bool repair, const CancelToken& cancel,
                          const Progress& progress) {
  Job job(instance.resources().pool.threads(), cancel, progress);
  job.Begin("Checking the store", 0);
  const auto store_fault = FaultIn([&] { instance.warehouse().store().Verify(cancel); });

  const Moment moment(instance, cancel);
  Inspection inspection{instance.warehouse().state(), moment, job, repair};
  if (store_fault) {
    inspection.Lost("the store", *store_fault,
                    "Restore a backup. If no table's cells are reported below, a new backup may "
                    "still succeed, and restoring that loses nothing");
  }
  job.Begin("Checking", BytesToCheck(moment));
  CheckCatalog(inspection);
  CheckTables(inspection);
  for (const tablespace::VersionPtr& version : moment.versions()) {
    CheckVersion(inspection, *version);
  }
  for (const ServerFileFault& fault : FindServerFileFaults(instance)) {
    inspection.Lost(fault.label, fault.message, "A backup has them too");
  }
  return std::move(inspection.report);
}

}  // namespace colonnade::maintenance
