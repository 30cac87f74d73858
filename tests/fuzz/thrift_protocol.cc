#include <thrift/TProcessor.h>

#include "fuzz/protocols.h"
#include "thrift_io/protocol.h"
#include "thrift_io/serve.h"

namespace colonnade::fuzz {
namespace {

namespace wire = apache::thrift::protocol;

// Reads a call of any shape, and replies with its method's name.
class NameEcho final : public apache::thrift::TProcessor {
 public:
  bool process(std::shared_ptr<wire::TProtocol> in, std::shared_ptr<wire::TProtocol> out,
               void* /*context*/) override {
    std::string method;
    wire::TMessageType type = wire::T_CALL;
    int32_t sequence = 0;
    in->readMessageBegin(method, type, sequence);
    in->skip(wire::T_STRUCT);
    in->readMessageEnd();
    in->getTransport()->readEnd();
    out->writeMessageBegin(method, wire::T_REPLY, sequence);
    out->writeMessageEnd();
    out->getTransport()->flush();
    return true;
  }
};

std::string ThriftCall(thrift_io::Encoding encoding) {
  const auto transport = std::make_shared<thrift_io::Transport>("", kMessageBytes);
  const auto out = thrift_io::MakeProtocol(transport, encoding);
  out->writeMessageBegin("mutateRow", wire::T_CALL, 7);
  out->writeStructBegin("");
  out->writeFieldBegin("", wire::T_STRING, 1);
  out->writeBinary("table");
  out->writeFieldBegin("", wire::T_LIST, 2);
  out->writeListBegin(wire::T_STRUCT, 1);
  out->writeStructBegin("");
  out->writeFieldBegin("", wire::T_BOOL, 1);
  out->writeBool(true);
  out->writeFieldStop();
  out->writeStructEnd();
  out->writeFieldBegin("", wire::T_MAP, 3);
  out->writeMapBegin(wire::T_I64, wire::T_SET, 1);
  out->writeI64(-5);
  out->writeSetBegin(wire::T_DOUBLE, 1);
  out->writeDouble(0.5);
  out->writeFieldStop();
  out->writeStructEnd();
  return std::string(transport->output());
}

}  // namespace

void ConverseInThrift(net::Connection& connection) {
  NameEcho processor;
  thrift_io::ServeStream(connection, processor, kMessageBytes);
}

void AnswerInThrift(net::HttpExchange& exchange) {
  NameEcho processor;
  thrift_io::ServeExchange(exchange, processor, kMessageBytes);
}

std::vector<std::string> ThriftCalls() {
  return {ThriftCall(thrift_io::Encoding::kBinary), ThriftCall(thrift_io::Encoding::kCompact)};
}

}  // namespace colonnade::fuzz
