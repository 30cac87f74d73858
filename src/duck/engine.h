#pragma once

#include <memory>
#include <mutex>

#include "base/priority.h"
#include "base/resources.h"

namespace duckdb {
class Connection;
class DuckDB;
}  // namespace duckdb

namespace colonnade {

// One in-memory DuckDB, which holds no data of its own and loads no extension from a file. It
// starts on first use, so work that does not need it pays nothing. Thread-safe.
class DuckEngine {
 public:
  // `resources` must outlive the engine. `helpers` is for the threads that DuckDB starts.
  explicit DuckEngine(Resources& resources, Priority helpers = Priority::kInherited);
  ~DuckEngine();

  std::unique_ptr<duckdb::Connection> Connect();
  Resources& resources() const { return resources_; }

 private:
  Resources& resources_;
  const Priority helpers_;
  std::once_flag started_;
  std::unique_ptr<duckdb::DuckDB> database_;
};

}  // namespace colonnade
