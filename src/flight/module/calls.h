#pragma once

// Between the host's calls, which throw, and Arrow's, which return a status.

#include <arrow/flight/server.h>
#include <arrow/flight/server_middleware.h>

#include <exception>
#include <memory>
#include <type_traits>

#include "flight/bridge.h"

namespace colonnade::flight {

namespace af = arrow::flight;

inline constexpr const char* kAdmissionKey = "colonnade";

// Logs in and counts each request. Register it under kAdmissionKey.
std::shared_ptr<af::ServerMiddlewareFactory> NewAdmission(Host& host);

Call& CallOf(const af::ServerCallContext& context);

arrow::Status StatusOf(const std::exception& error);

// Returns `work()`, which is a Status or a Result, or else the status of what it throws.
template <typename Work>
std::invoke_result_t<Work> Guarded(const Work& work) try {
  return work();
} catch (const std::exception& error) {
  return StatusOf(error);
}

// These throw for a failure.
void Require(const arrow::Status& status);
template <typename T>
T Require(arrow::Result<T> result) {
  Require(result.status());
  return std::move(result).ValueUnsafe();
}

std::shared_ptr<arrow::Schema> ImportSchema(ArrowSchema schema);

std::unique_ptr<af::FlightDataStream> StreamOf(std::unique_ptr<Rows> rows);

// What the client is uploading. A batch that is not valid fails the stream.
ArrowArrayStream UploadOf(af::FlightMessageReader& reader);

}  // namespace colonnade::flight
