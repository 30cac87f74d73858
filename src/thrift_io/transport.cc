#include "thrift_io/transport.h"

#include <arpa/inet.h>

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace colonnade::thrift_io {
namespace {

constexpr size_t kBytesPerElement = 64;
constexpr size_t kFirstBufferBytes = 2048;
// A larger buffer is given back after its message, since the connection may now stay idle.
constexpr size_t kKeptBufferBytes = 256 << 10;

[[noreturn]] void FailTooLong(size_t limit) {
  Fail(ErrorCode::kLimit, "A Thrift message may have at most {} bytes. Send smaller batches",
       limit);
}

}  // namespace

Transport::Transport(net::Connection& connection, bool framed, size_t message_bytes)
    : connection_(&connection), framed_(framed), message_bytes_(message_bytes) {
  Reserve(kFirstBufferBytes);
}

Transport::Transport(std::string input, size_t message_bytes)
    : connection_(nullptr),
      framed_(false),
      message_bytes_(message_bytes),
      input_(std::move(input)) {
  Reserve(kFirstBufferBytes);
}

void Transport::BeginMessage() {
  message_end_ = at_ + message_bytes_;
  readable_end_ = std::min(message_end_, input_.size());
  elements_ = 0;
}

void Transport::CountElements(size_t count) {
  elements_ += count;
  if (elements_ > message_bytes_ / kBytesPerElement) {
    Fail(ErrorCode::kLimit,
         "A Thrift message may have at most {} list and map elements. Send smaller batches",
         message_bytes_ / kBytesPerElement);
  }
}

void Transport::Fill(size_t count) {
  if (count > message_end_ - at_) FailTooLong(message_bytes_);
  if (connection_ == nullptr) Fail(ErrorCode::kInvalid, "The Thrift message is cut short");
  input_.erase(0, at_);
  message_end_ -= std::exchange(at_, 0);
  while (input_.size() < count) Receive();
  readable_end_ = std::min(message_end_, input_.size());
}

void Transport::Receive() {
  while (framed_ && frame_left_ == 0) {
    uint32_t length = 0;
    std::memcpy(&length, connection_->Peek(kHeaderBytes).data(), kHeaderBytes);
    connection_->Consume(kHeaderBytes);
    frame_left_ = ntohl(length);
    if (frame_left_ > message_bytes_) FailTooLong(message_bytes_);
  }
  std::string_view bytes = connection_->Peek();
  if (framed_) {
    bytes = bytes.substr(0, frame_left_);
    frame_left_ -= bytes.size();
  }
  input_.append(bytes);
  connection_->Consume(bytes.size());
}

uint32_t Transport::readEnd() {
  if (input_.capacity() > kKeptBufferBytes) {
    input_.erase(0, at_).shrink_to_fit();
    at_ = message_end_ = readable_end_ = 0;
  }
  return 0;
}

void Transport::Reserve(size_t capacity) {
  auto output = std::make_unique_for_overwrite<char[]>(capacity);
  if (output_) std::memcpy(output.get(), output_.get(), written_);
  output_ = std::move(output);
  capacity_ = capacity;
}

void Transport::flush() {
  if (connection_ == nullptr) return;
  if (framed_) {
    const uint32_t length = htonl(output().size());
    std::memcpy(output_.get(), &length, kHeaderBytes);
  }
  connection_->Write(framed_ ? std::string_view(output_.get(), written_) : output());
  written_ = kHeaderBytes;
  if (capacity_ > kKeptBufferBytes) Reserve(kFirstBufferBytes);
}

}  // namespace colonnade::thrift_io
