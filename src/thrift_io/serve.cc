#include "thrift_io/serve.h"

#include <thrift/TApplicationException.h>
#include <thrift/TProcessor.h>

#include <memory>
#include <string>
#include <utility>

#include "base/error.h"
#include "thrift_io/protocol.h"
#include "thrift_io/transport.h"

namespace colonnade::thrift_io {
namespace {

constexpr char kBinaryMark = '\x80';
constexpr char kCompactMark = '\x82';

// The oldest binary clients send no mark, and start with the length of the method's name.
bool StartsMessage(char byte) { return byte == kBinaryMark || byte == kCompactMark || byte == 0; }

class CallServer {
 public:
  CallServer(const std::shared_ptr<Transport>& transport, char first_byte,
             apache::thrift::TProcessor& processor)
      : protocol_(MakeProtocol(transport,
                               first_byte == kCompactMark ? Encoding::kCompact : Encoding::kBinary,
                               &header_)),
        processor_(processor) {}

  // Throws for a request that could not be read, after which the next one cannot be found.
  void AnswerOne() {
    try {
      if (processor_.process(protocol_, protocol_, nullptr)) return;
    } catch (const apache::thrift::TException& fault) {
      Fail(ErrorCode::kInvalid, "The Thrift message is malformed: {}", fault.what());
    }
    Fail(ErrorCode::kInvalid, "The Thrift message is not a call");
  }

  void Refuse(const Error& error) {
    using apache::thrift::TApplicationException;
    protocol_->writeMessageBegin(header_.method, apache::thrift::protocol::T_EXCEPTION,
                                 header_.sequence);
    TApplicationException(TApplicationException::PROTOCOL_ERROR, error.what())
        .write(protocol_.get());
    protocol_->writeMessageEnd();
    protocol_->getTransport()->flush();
  }

 private:
  CallHeader header_;
  const std::shared_ptr<apache::thrift::protocol::TProtocol> protocol_;
  apache::thrift::TProcessor& processor_;
};

}  // namespace

bool StartsWithHttp(net::Connection& connection) {
  // As a frame's length, this would be over a gigabyte.
  const char first = connection.Peek().front();
  return first >= 'A' && first <= 'Z';
}

void ServeStream(net::Connection& connection, apache::thrift::TProcessor& processor,
                 size_t message_bytes) {
  const std::string_view start = connection.Peek(5);
  const bool marked = start[0] == kBinaryMark || start[0] == kCompactMark;
  const bool framed = !marked && StartsMessage(start[4]);
  if (!framed && !StartsMessage(start[0])) {
    Fail(ErrorCode::kInvalid, "This port speaks Thrift's binary and compact protocols only");
  }
  CallServer server(std::make_shared<Transport>(connection, framed, message_bytes),
                    start[framed ? 4 : 0], processor);
  try {
    while (true) server.AnswerOne();
  } catch (const Error& error) {
    server.Refuse(error);
    throw;
  }
}

void ServeExchange(net::HttpExchange& exchange, apache::thrift::TProcessor& processor,
                   size_t message_bytes, const net::HttpHeaders& headers) {
  if (exchange.method() != "POST") {
    exchange.Respond(405, "text/plain", "Send Thrift calls by POST\n", {{"Allow", "POST"}});
    return;
  }
  std::string body = exchange.ReadBody(message_bytes);
  const char first_byte = body.c_str()[0];
  const auto transport = std::make_shared<Transport>(std::move(body), message_bytes);
  CallServer server(transport, first_byte, processor);
  try {
    server.AnswerOne();
  } catch (const Error& error) {
    server.Refuse(error);
  }
  exchange.Respond(200, "application/x-thrift", transport->output(), headers);
}

}  // namespace colonnade::thrift_io
