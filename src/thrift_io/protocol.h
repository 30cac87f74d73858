#pragma once

#include <thrift/protocol/TProtocol.h>

#include <cstdint>
#include <memory>
#include <string>

#include "thrift_io/transport.h"

namespace colonnade::thrift_io {

enum class Encoding : uint8_t { kBinary, kCompact };

// What a reply must repeat of its call.
struct CallHeader {
  std::string method;
  int32_t sequence = 0;
};

// One of libthrift's protocols, held to the transport's limits. If `header` is given, it must
// outlive the protocol, and is set as each message begins.
std::shared_ptr<apache::thrift::protocol::TProtocol> MakeProtocol(
    std::shared_ptr<Transport> transport, Encoding encoding, CallHeader* header = nullptr);

}  // namespace colonnade::thrift_io
