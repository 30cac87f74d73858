#include "maintenance/check/inspection.h"
#include "tables/managed/managed_draft.h"
#include "tables/warehouse_state.h"

namespace colonnade::maintenance {
namespace {

// An index lies within its segment, which is therefore written again from its rows.
void RewriteSegments(Inspection& inspection, const SqlTable& table,
                     const std::vector<SegmentId>& segments) {
  ManagedDraft draft(inspection.warehouse.Managed(table), table, inspection.job.cancel());
  draft.Renew(segments);
  draft.Commit();
}

}  // namespace

// A view or an external table has a manifest too, which lists only its partitions.
void CheckManagedTable(Inspection& inspection, const Moment::Columns& managed) {
  const SqlTable& table = *managed.table;
  if (table.is_managed()) ++inspection.report.managed_tables;
  Inspection::SegmentFaults faults = inspection.CheckSegments(managed);
  try {
    // Opening it decodes its partitions.
    if (faults.in_rows.empty()) inspection.warehouse.Managed(table);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kDamaged) faults.in_rows.emplace_back(error.what());
  }
  if (!faults.in_rows.empty()) {
    inspection.Lost(managed.label, SomeOf(faults.in_rows),
                    "Those rows have no other copy. Restore a backup, or drop the table and load "
                    "it again");
  }
  if (faults.in_indexes.empty()) return;
  inspection.Repair("an index of " + managed.label, SomeOf(faults.in_indexes),
                    [&] { RewriteSegments(inspection, table, faults.with_bad_indexes); });
}

}  // namespace colonnade::maintenance
