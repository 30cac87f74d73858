#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "types/type.h"
#include "types/vector.h"

namespace colonnade {

class ThreadPool;

// What a statement gives back.
struct Result {
  // Returns the next rows, or nothing at the end. A query may still be running, so this throws
  // what running it throws.
  std::optional<Batch> Next() const { return rows ? rows->Next() : std::nullopt; }

  // Empty, with `rows` nullptr, for a statement that returns no table.
  std::vector<Field> columns;
  std::vector<std::string> qualifiers;  // As in AnalysedQuery.
  std::unique_ptr<BatchSource> rows;
  // How many rows an INSERT, LOAD DATA or CREATE TABLE AS SELECT wrote.
  std::optional<uint64_t> rows_affected;
  // Sentences for the user, such as how many fields LOAD DATA could not parse.
  std::vector<std::string> notices;
  // Threads that may help whoever converts `rows`, for as long as that lives, or nullptr.
  ThreadPool* pool = nullptr;
};

// What is known of a statement that has not run.
struct StatementShape {
  std::vector<Field> columns;
  uint64_t parameters = 0;
};

// A table of STRING columns. `cells` holds its rows, one after another.
Result TextResult(const std::vector<std::string>& column_names,
                  const std::vector<std::string>& cells);

}  // namespace colonnade
