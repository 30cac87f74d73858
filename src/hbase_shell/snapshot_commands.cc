#include <algorithm>

#include "base/error.h"
#include "hbase_shell/arguments.h"
#include "hbase_shell/call.h"
#include "tables/catalog/catalog.h"

namespace colonnade::hbase {
namespace {

const std::string& ExistingSnapshotOf(const Call& call) {
  const std::string& name = TextOf(call.arguments.front(), "The snapshot's name");
  const std::vector<SnapshotInfo> snapshots = ReadableSnapshots(call.warehouse, call.access);
  const auto found = std::ranges::find(snapshots, name, &SnapshotInfo::name);
  if (found == snapshots.end()) Fail(ErrorCode::kNotFound, "Unknown snapshot {}!", name);
  call.access.Require(call.right, found->table.database);
  return name;
}

}  // namespace

void CreateSnapshot(const Call& call) {
  call.FindTable();
  const std::string& name = TextOf(call.arguments[1], "The snapshot's name");
  CheckName("snapshot", name);
  if (call.arguments.size() > 2) RequireOptions(call.arguments[2], "SKIP_FLUSH");
  call.warehouse.admin().CreateSnapshot(call.table_name(), name, call.cancel);
}

void ListSnapshots(const Call& call) {
  const ByteTest pattern = call.NamePattern();
  call.out.Heading("SNAPSHOT", "TABLE + CREATION TIME");
  call.result = {.kind = Argument::Kind::kArray};
  for (const SnapshotInfo& snapshot : ReadableSnapshots(call.warehouse, call.access)) {
    if (!pattern.Matches(snapshot.name)) continue;
    const int64_t millis = snapshot.created_at / NanosPer(TimeUnit::kMilliseconds);
    call.out.Row(Printable(snapshot.name),
                 Printable(WideTableLabel(snapshot.table)) +
                     LocalTime(" (%Y-%m-%d %H:%M:%S %z)", millis, call.settings.zone));
    call.result.items.push_back({.text = snapshot.name});
  }
  call.out.RowCount(call.result.items.size());
}

void CloneSnapshot(const Call& call) {
  const std::string& name = ExistingSnapshotOf(call);
  call.warehouse.admin().CloneSnapshot(name, call.NewTableName(call.arguments[1]), call.cancel);
}

void RestoreSnapshot(const Call& call) {
  call.warehouse.admin().RestoreSnapshot(ExistingSnapshotOf(call), call.cancel);
}

void DeleteSnapshot(const Call& call) {
  call.warehouse.admin().DeleteSnapshot(ExistingSnapshotOf(call));
}

}  // namespace colonnade::hbase
