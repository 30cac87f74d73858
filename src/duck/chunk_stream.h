#pragma once

#include <duckdb.hpp>
#include <memory>
#include <string>

#include "duck/engine.h"

namespace colonnade {

// A connection of its own, and the result of one statement on it. Failures are thrown as Error.
class ChunkStream {
 public:
  explicit ChunkStream(DuckEngine& engine) : connection_(engine.Connect()) {}
  // Stops the statement, and waits for its threads to leave it.
  ~ChunkStream();

  duckdb::Connection& connection() { return *connection_; }

  // Ends any earlier statement. The result's names and types last until the next call.
  const duckdb::QueryResult& Start(const std::string& sql);
  // Returns 1 to kBatchRows rows, or nullptr at the end.
  std::unique_ptr<duckdb::DataChunk> Next();

 private:
  std::unique_ptr<duckdb::Connection> connection_;
  std::unique_ptr<duckdb::QueryResult> result_;
};

}  // namespace colonnade
