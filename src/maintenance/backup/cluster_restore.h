#pragma once

#include "maintenance/backup/restoration.h"

namespace colonnade {
class Instance;
}  // namespace colonnade

namespace colonnade::maintenance {

// Its other nodes may be serving, and see all of the backup or none. What a failure leaves is named
// by nothing. Throws kAlreadyExists if the cluster has a table, a snapshot or a tablespace.
void RestoreIntoCluster(const Restoration& restoration, Instance& cluster);

}  // namespace colonnade::maintenance
