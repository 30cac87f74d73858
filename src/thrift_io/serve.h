#pragma once

#include <cstddef>

#include "net/connection.h"
#include "net/http.h"

namespace apache::thrift {
class TProcessor;
}  // namespace apache::thrift

// Serves a Thrift processor to whatever transport and protocol a client has chosen.
//
// A request may have `message_bytes`, one list or map element for every 64 of them, and 64 levels
// of nesting. Memory is taken only for what has arrived. A request that passes a limit or does not
// parse is answered with a TApplicationException.
namespace colonnade::thrift_io {

// Waits for the first byte, and consumes nothing.
bool StartsWithHttp(net::Connection& connection);

// Answers calls, binary or compact, and framed or not. SASL's frames, once it has been negotiated
// without encryption, are such frames. Ends by throwing: net::Disconnected, or kLimit or kInvalid
// after a request that could not be read.
void ServeStream(net::Connection& connection, apache::thrift::TProcessor& processor,
                 size_t message_bytes);

// Answers the one call in the body of a POST. `headers` are added to the response.
void ServeExchange(net::HttpExchange& exchange, apache::thrift::TProcessor& processor,
                   size_t message_bytes, const net::HttpHeaders& headers = {});

}  // namespace colonnade::thrift_io
