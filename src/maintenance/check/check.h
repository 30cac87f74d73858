#pragma once

#include "base/cancel.h"
#include "maintenance/check/report.h"
#include "maintenance/moment/job.h"

namespace colonnade {
class Instance;
}  // namespace colonnade

namespace colonnade::maintenance {

// Reads all that the database stores, beside its other users. With `repair` it makes again the
// mirrors and indexes that it finds wrong. It never changes a cell or a row.
CheckReport CheckDatabase(Instance& instance, bool repair, const CancelToken& cancel,
                          const Progress& progress = {});

}  // namespace colonnade::maintenance
