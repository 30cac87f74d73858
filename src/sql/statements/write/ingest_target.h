#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "colonnade/session.h"
#include "sql/statements/session_state.h"

namespace colonnade {

struct IngestTarget {
  std::shared_ptr<const SqlTable> table;
  bool is_new = false;
  bool replaces = false;  // Any table of its name.
};

// Finds the table, or defines one with `columns`, and checks the user's rights.
IngestTarget PlanIngest(std::string_view name, std::span<const Field> columns,
                        const IngestOptions& options, SessionState& session);

}  // namespace colonnade
