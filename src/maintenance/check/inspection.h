#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "maintenance/check/report.h"
#include "maintenance/moment/job.h"
#include "maintenance/moment/moment.h"

namespace colonnade::maintenance {

// What the parts of a check share. Only one thread adds findings.
struct Inspection {
  // For what has no other copy. `mend` is advice.
  void Lost(std::string_view what, std::string_view fault, std::string_view mend);
  // For what `rebuild` can make again.
  void Repair(std::string_view what, std::string_view fault, const std::function<void()>& rebuild);

  struct SegmentFaults {
    std::vector<std::string> in_rows;
    std::vector<std::string> in_indexes;
    std::vector<SegmentId> with_bad_indexes;
  };
  SegmentFaults CheckSegments(const Moment::Columns& columns);

  WarehouseState& warehouse;
  const Moment& moment;
  Job& job;
  const bool repairs;
  CheckReport report;
};

// The first few, and a count of the rest.
std::string SomeOf(const std::vector<std::string>& faults);

void CheckCatalog(Inspection& inspection);
// Returns whether its cells are sound. Checks its indexes against them, if so.
bool CheckCells(Inspection& inspection, const Moment::Cells& cells);
// Requires that the cells are sound, since it may discard their only other copy.
void CheckMirror(Inspection& inspection, const Moment::Columns& mapped);
void CheckManagedTable(Inspection& inspection, const Moment::Columns& managed);

}  // namespace colonnade::maintenance
