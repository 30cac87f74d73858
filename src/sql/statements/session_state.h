#pragma once

#include <algorithm>
#include <cstddef>
#include <string>

#include "base/cancel.h"
#include "base/query_memory.h"
#include "base/resources.h"
#include "sql/analyse/analyser.h"
#include "sql/statements/settings.h"
#include "tables/warehouse.h"

namespace colonnade {

class DuckEngine;

// What one client's statements run against, and what they leave for the next.
struct SessionState {
  NameLookup names() const { return {warehouse, current_database, access, own}; }
  AnalysisContext analysis_context() const {
    return {names(), settings.group_by_position(), settings.order_by_position()};
  }
  size_t threads() const {
    const size_t wanted = settings.threads();
    return wanted == 0 ? resources.pool.threads() : std::min(wanted, resources.pool.threads());
  }

  Warehouse& warehouse;
  Resources& resources;
  DuckEngine& duck;
  QueryMemory& memory;
  Access access;
  std::string current_database{kDefaultDatabase};
  Settings settings;
  SessionObjects own;
  CancelToken cancel;
  size_t query_bytes = 0;  // What the present statement has leased of `memory`.
};

}  // namespace colonnade
