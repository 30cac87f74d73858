#include "duck/chunk_stream.h"

#include "base/error.h"

namespace colonnade {
namespace {

// DuckDB's advice is about its own settings and our generated SQL, so it is left out.
[[noreturn]] void Throw(const duckdb::ErrorData& error) {
  const std::string message = error.RawMessage().substr(0, error.RawMessage().find('\n'));
  switch (error.Type()) {
    case duckdb::ExceptionType::INTERRUPT:
      Fail(ErrorCode::kCancelled, "Cancelled");
    case duckdb::ExceptionType::OUT_OF_MEMORY:
      Fail(ErrorCode::kLimit, "The query needs more memory than the memory setting allows: {}",
           message);
    case duckdb::ExceptionType::IO:
      throw Error(ErrorCode::kIo, message);
    case duckdb::ExceptionType::BINDER:
    case duckdb::ExceptionType::NOT_IMPLEMENTED:
    case duckdb::ExceptionType::PARSER:
      Fail(ErrorCode::kUnsupported, "This form of query is not supported yet: {}", message);
    default:
      if (message.starts_with("More than one row returned by a subquery")) {
        Fail(ErrorCode::kInvalid, "A subquery that stands for one value returned several rows");
      }
      throw Error(ErrorCode::kInvalid, message);
  }
}

}  // namespace

ChunkStream::~ChunkStream() { connection_->Interrupt(); }

const duckdb::QueryResult& ChunkStream::Start(const std::string& sql) {
  result_ = connection_->SendQuery(sql);
  if (result_->HasError()) Throw(result_->GetErrorObject());
  return *result_;
}

std::unique_ptr<duckdb::DataChunk> ChunkStream::Next() {
  if (!result_) return nullptr;
  duckdb::unique_ptr<duckdb::DataChunk> chunk;
  duckdb::ErrorData error;
  if (!result_->TryFetch(chunk, error))
    Throw(result_->HasError() ? result_->GetErrorObject() : error);
  if (result_->HasError()) Throw(result_->GetErrorObject());
  if (chunk && chunk->size() > 0) return chunk;
  result_.reset();
  return nullptr;
}

}  // namespace colonnade
