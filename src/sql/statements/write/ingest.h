#pragma once

#include <cstdint>

#include "sql/statements/write/ingest_target.h"
#include "sql/statements/write/row_feed.h"

namespace colonnade {

// Does the rest of Session::Ingest, for which it needs none of the session's own objects. Reads
// `feed` on this thread only.
uint64_t RunIngest(const IngestTarget& target, RowFeed& feed, SessionState& session);

}  // namespace colonnade
