#pragma once

// The functions through which DuckDB reads our tables and evaluates our expressions.

#include <duckdb.hpp>
#include <exception>
#include <mutex>

#include "duck/query.h"

namespace colonnade {

// What those functions find on the connection that runs a query. Thread-safe.
class QueryState final : public duckdb::ClientContextState {
 public:
  static QueryState& Attach(duckdb::Connection& connection, DuckQuery query);
  static QueryState& Of(duckdb::ClientContext& context);

  explicit QueryState(DuckQuery query) : query_(std::move(query)) {}

  const DuckQuery& query() const { return query_; }

  // Runs our code for DuckDB, which would keep only the text of an exception.
  template <typename Work>
  auto Guard(const Work& work) {
    try {
      return work();
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
      throw;
    }
  }
  // Throws the first exception that passed through Guard, if any did.
  void RethrowFailure();

 private:
  const DuckQuery query_;
  std::mutex mutex_;
  std::exception_ptr failure_;  // Guarded by mutex_.
};

// Adds colonnade_scan and colonnade_call.
void RegisterCallbacks(duckdb::DuckDB& database);

}  // namespace colonnade
