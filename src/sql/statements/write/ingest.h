#pragma once

#include <cstdint>
#include <string_view>

#include "colonnade/session.h"
#include "sql/statements/session_state.h"
#include "sql/statements/write/row_feed.h"

namespace colonnade {

// As Session::Ingest. Reads `feed` on this thread only.
uint64_t Ingest(std::string_view table, RowFeed& feed, const IngestOptions& options,
                SessionState& session);

}  // namespace colonnade
