#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "tablespace/format/partition.h"
#include "tablespace/query/query.h"

namespace colonnade::tablespace {

// What answered a query. The answers are the same.
enum class Engine : uint8_t { kColumns, kSqlite };

// Answers queries on one version of a tablespace. Thread-safe. A query waits for no other, and
// leaves nothing behind. It needs 1 MiB of the caller's stack. If its text is long, the sink may be
// called on another thread.
class TablespaceReader {
 public:
  // Throws kInvalid if the partitions are none or differ in their schemas, or if an init statement
  // fails or is not allowed.
  TablespaceReader(Partitions partitions, std::vector<std::string> init_statements);
  ~TablespaceReader();

  const Partitions& partitions() const;
  const PartitionSchema& schema() const;

  // Throws kInvalid for bad SQL or parameters, or a statement that does more than read; kNotFound
  // for an unknown shard; kLimit; kCancelled; or kDamaged.
  Engine Run(const Query& query, RowSink& sink) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace colonnade::tablespace
