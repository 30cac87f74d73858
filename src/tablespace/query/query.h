#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/cancel.h"
#include "tablespace/format/datum.h"
#include "types/vector.h"

namespace colonnade::tablespace {

// Passing one is an error, kLimit, and never a shorter answer.
struct QueryLimits {
  size_t rows = 50'000;
  std::chrono::milliseconds time{15'000};
  // For the work, and again for the result.
  size_t memory_bytes = size_t{256} << 20;
};

struct Parameter {
  // For `:name`, `@name` or `$name`, with or without its sign. If it is empty, the Nth of the list
  // is the statement's Nth parameter, as `?` and `?N` number them.
  std::string name;
  Value value;  // NULL, an int64_t, a double or a text.
};

struct Query {
  std::string_view sql;  // One statement in SQLite's dialect.
  std::span<const Parameter> parameters;
  // With none, the query sees all the partitions as one database.
  std::optional<int> shard;
  QueryLimits limits;
  const CancelToken* cancel = nullptr;
};

// Takes a result. What it is given is valid only during the call. A query can fail after some rows.
class RowSink {
 public:
  virtual ~RowSink() = default;

  // Called once, first.
  virtual void Begin(std::span<const std::string_view> labels) = 0;
  virtual void Row(std::span<const Datum> values) = 0;
};

}  // namespace colonnade::tablespace
