#include "link.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TBufferTransports.h>
#include <unistd.h>

#include <cerrno>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "base/coding.h"

namespace colonnade::ycsb {
namespace {

namespace wire = apache::thrift::protocol;
using apache::thrift::transport::TMemoryBuffer;

constexpr size_t kFrameHeaderBytes = 4;

void Require(bool succeeded, const char* action) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), action);
}

class ReplyWalker {
 public:
  ReplyWalker(std::string_view reply, bool with_digest) : rest_(reply), with_digest_(with_digest) {}

  Answer Walk() {
    const std::string_view whole = rest_;
    const bool is_reply = (Number(4) & 0xff) == wire::T_REPLY;
    Take(Number(4) + 4);  // The method and the sequence number.
    const auto type = Number(1);
    if (!is_reply || (type != wire::T_STOP && Number(2) != 0)) {
      throw std::runtime_error("The server refused a call: " + std::string(whole.substr(0, 400)));
    }
    if (type != wire::T_STOP) Value(type);
    return answer_;
  }

 private:
  std::string_view Take(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_ = rest_.substr(count);
    return taken;
  }
  uint64_t Number(size_t bytes) { return ByteReader(Take(bytes)).BigEndian(bytes); }

  void Value(uint64_t type) {
    if (type == wire::T_STRING) {
      const std::string_view text = Take(Number(4));
      if (with_digest_) answer_.digest = answer_.digest * 31 + std::hash<std::string_view>()(text);
    } else if (type == wire::T_I64) {
      Take(8);  // Each cell has one timestamp, which differs between servers.
      ++answer_.cells;
    } else if (type == wire::T_I32) {
      answer_.number = static_cast<int32_t>(Number(4));
    } else if (type == wire::T_STRUCT) {
      while (const uint64_t field = Number(1)) {
        Take(2);
        Value(field);
      }
    } else if (type == wire::T_LIST || type == wire::T_MAP) {
      const std::string_view parts = Take(type == wire::T_MAP ? 2 : 1);
      for (uint64_t left = Number(4); left > 0; --left) {
        for (const char part : parts) Value(part);
      }
    } else {
      throw std::runtime_error("A reply holds an unexpected type");
    }
  }

  std::string_view rest_;
  const bool with_digest_;
  Answer answer_;
};

}  // namespace

Link::Link(uint16_t port)
    : socket_(socket(AF_INET, SOCK_STREAM, 0)),
      output_(std::make_shared<TMemoryBuffer>()),
      calls_(std::make_unique<thrift1::HbaseClient>(
          std::make_shared<wire::TBinaryProtocolT<apache::thrift::transport::TBufferBase>>(
              std::make_shared<apache::thrift::transport::TFramedTransport>(output_)))),
      input_(4096, '\0') {
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  const int on = 1;
  Require(connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
              setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0,
          "connect");
}

Link::~Link() { close(socket_); }

void Link::Send() {
  uint8_t* bytes = nullptr;
  uint32_t size = 0;
  output_->getBuffer(&bytes, &size);
  Require(send(socket_, bytes, size, MSG_NOSIGNAL) == size, "send");
  output_->resetBuffer();
}

bool Link::Receive() {
  if (received_ == input_.size()) input_.resize(4 * input_.size());
  const ssize_t count = recv(socket_, input_.data() + received_, input_.size() - received_, 0);
  if (count == 0) throw std::runtime_error("The server closed a connection");
  Require(count > 0, "receive");
  received_ += count;
  return received_ >= kFrameHeaderBytes &&
         received_ - kFrameHeaderBytes == ByteReader(input_).BigEndian(kFrameHeaderBytes);
}

Answer Link::TakeAnswer(bool with_digest) {
  const std::string_view frame(input_.data(), std::exchange(received_, 0));
  return ReplyWalker(frame.substr(kFrameHeaderBytes), with_digest).Walk();
}

Answer Link::Call() {
  Send();
  while (!Receive()) continue;
  return TakeAnswer(/*with_digest=*/false);
}

}  // namespace colonnade::ycsb
