#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "cells/bulk_writer.h"
#include "hql/statements/context.h"

namespace colonnade::hql {

// Where a LOAD puts its cells. Nothing changes unless Commit succeeds.
class LoadTarget {
 public:
  virtual ~LoadTarget() = default;

  // If so, only one thread may use the target, in the order of the file. Otherwise any may.
  virtual bool needs_order() const = 0;

  // For BulkCell::family. Throws kNotFound for an unknown family.
  virtual uint32_t FamilyId(std::string_view name) = 0;
  virtual bool IsCounter(uint32_t family) const = 0;

  // Timestamps are nanoseconds, and may be rewritten. `order` is as in BulkWriter.
  virtual void Add(std::span<BulkCell> cells, uint64_t order) = 0;
  virtual void Commit() = 0;
};

std::unique_ptr<LoadTarget> TableTarget(std::shared_ptr<WideTable> table,
                                        const CancelToken& cancel);

// Writes a line for each cell, with tabs and escapes, which LOAD reads with no options.
std::unique_ptr<LoadTarget> FileTarget(std::unique_ptr<OutputFile> file, bool with_timestamps);

}  // namespace colonnade::hql
