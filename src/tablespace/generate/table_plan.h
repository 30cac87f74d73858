#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "tablespace/format/schema.h"
#include "tablespace/generate/descriptor/descriptor.h"
#include "tablespace/generate/input/source.h"
#include "tablespace/generate/keys/key_maker.h"

namespace colonnade::tablespace::generate {

// A table with its inputs found and its names resolved.
struct TablePlan {
  const TableDescriptor* descriptor = nullptr;
  std::vector<Field> columns;
  std::vector<SizedSource> sources;
  std::unique_ptr<KeyMakers> keys;  // nullptr for a replicated table.
  std::vector<Type> key_types;      // Empty unless the key is made of columns.
  std::vector<KeyColumn> order;
  std::vector<std::vector<size_t>> indexes;
};

// Checks the tablespace's name and size, and what its tables must share with each other. Needs no
// input. Throws kInvalid or kLimit.
void CheckDescriptor(const Descriptor& descriptor);

// Checks the rest. `descriptor` and `context` must outlive the result.
std::vector<TablePlan> PlanTables(const Descriptor& descriptor, const RunQuery& run_query,
                                  const LoadContext& context);

}  // namespace colonnade::tablespace::generate
