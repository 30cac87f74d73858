#pragma once

// DuckDB's Parquet reader and writer are called directly, not through SQL, so that our own threads
// share the row groups and no rows wait in a query's buffers.

#include <duckdb.hpp>
#include <duckdb/parallel/thread_context.hpp>
#include <memory>
#include <string>

#include "base/error.h"
#include "duck/engine.h"

namespace colonnade {

// What DuckDB's functions are called with.
struct DuckCaller {
  explicit DuckCaller(DuckEngine& engine)
      : connection(engine.Connect()), thread(client()), execution(client(), thread, nullptr) {
    connection->BeginTransaction();
  }

  duckdb::ClientContext& client() const { return *connection->context; }

  std::unique_ptr<duckdb::Connection> connection;
  duckdb::ThreadContext thread;
  duckdb::ExecutionContext execution;
};

// Throws what `fail` makes of the code and the cause of any failure of `work`.
template <typename Work, typename OnFailure>
auto Explained(const Work& work, const OnFailure& fail) {
  try {
    return work();
  } catch (const Error& error) {
    throw fail(error.code(), std::string(error.what()));
  } catch (const std::exception& other) {
    const duckdb::ErrorData error(other);
    const ErrorCode code = error.Type() == duckdb::ExceptionType::OUT_OF_MEMORY ? ErrorCode::kLimit
                           : error.Type() == duckdb::ExceptionType::IO ? ErrorCode::kIo
                                                                       : ErrorCode::kInvalid;
    const std::string cause = error.RawMessage().substr(0, error.RawMessage().find('\n'));
    throw fail(code, code == ErrorCode::kLimit ? cause + ". Raise --memory" : cause);
  }
}

}  // namespace colonnade
