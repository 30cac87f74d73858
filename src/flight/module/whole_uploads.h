#pragma once

// Tells an upload that its client finished from one that broke off.
//
// To Arrow's reader both simply end, and gRPC may mark the call as cancelled only later. But by
// then a broken call can send nothing. So at the end of an upload the reply's headers are sent, and
// the upload is whole if they went.

#include <arrow/flight/server.h>
#include <grpcpp/server_builder.h>

#include <memory>

namespace colonnade::flight {

// A server that passes its calls to `service`, whose uploads then fail in place of an end that the
// client did not mean. Its builder must be given to AllowBareHeaders.
std::unique_ptr<arrow::flight::FlightServerBase> WithWholeUploads(
    std::unique_ptr<arrow::flight::FlightServerBase> service);

void AllowBareHeaders(grpc::ServerBuilder& builder);

}  // namespace colonnade::flight
