#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "thrift1_wire/Hbase.h"

namespace apache::thrift::transport {
class TMemoryBuffer;
}  // namespace apache::thrift::transport

namespace colonnade::ycsb {

// What matters of a reply.
struct Answer {
  uint64_t cells = 0;
  int32_t number = 0;   // Such as a scanner's id.
  uint64_t digest = 0;  // Of its keys, columns and values, if asked for.
};

// A connection to a Thrift 1 gateway on this machine, framed and binary, with one call in flight.
// Replies are walked in place, since the generator takes its CPU time from the server.
class Link {
 public:
  explicit Link(uint16_t port);
  ~Link();
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;

  int descriptor() const { return socket_; }

  // Call one of its send_ methods, and then Send.
  thrift1::HbaseClient& calls() { return *calls_; }
  void Send();

  // Waits for some bytes, and returns whether the reply is whole.
  bool Receive();
  // Throws if the server reported a failure.
  Answer TakeAnswer(bool with_digest);
  // Sends, and waits for the answer.
  Answer Call();

 private:
  int socket_;
  std::shared_ptr<apache::thrift::transport::TMemoryBuffer> output_;
  std::unique_ptr<thrift1::HbaseClient> calls_;
  std::string input_;
  size_t received_ = 0;
};

}  // namespace colonnade::ycsb
