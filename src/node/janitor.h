#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "tables/warehouse.h"

namespace colonnade {

// Gives back the space that a cluster no longer uses. No node can free it when it drops something,
// since others may be reading it, nor at its start, since others may be about to publish it.
//
// So what the catalog does not name is noted in one round. It is removed in a later one, if it is
// still unnamed and every pin that a node had then is gone. Not thread-safe.
class Janitor {
 public:
  // Each round shares it, so locking it keeps every janitor away.
  static constexpr const char* kLatch = "janitor";

  explicit Janitor(Warehouse& warehouse) : warehouse_(warehouse) {}

  void Round();

 private:
  using Garbage = std::map<std::string, std::function<void()>>;  // Removals, by a unique name.

  Garbage FindGarbage() const;
  void ExpireCellsIfDue();

  Warehouse& warehouse_;
  std::map<std::string, int64_t> noted_at_;
};

}  // namespace colonnade
