#pragma once

#include <thrift/transport/TVirtualTransport.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>

#include "net/connection.h"

namespace colonnade::thrift_io {

// Buffers whole messages, so that a small one costs one system call. For one thread at a time.
// Reading past the limit of a message throws kLimit. The lower-case names are libthrift's, whose
// protocols call them without a virtual call.
class Transport final : public apache::thrift::transport::TVirtualTransport<Transport> {
 public:
  // `connection` must outlive this.
  Transport(net::Connection& connection, bool framed, size_t message_bytes);
  // Reads `input`, and keeps what is written.
  Transport(std::string input, size_t message_bytes);

  // Starts counting towards the limits anew.
  void BeginMessage();
  // Counts the elements of a list or map, which take far more memory than bytes.
  void CountElements(size_t count);

  // The next bytes, which last until the next read.
  std::string_view Take(size_t count) {
    checkReadBytesAvailable(count);
    at_ += count;
    return {input_.data() + at_ - count, count};
  }
  // What has been written and not yet sent.
  std::string_view output() const {
    return {output_.get() + kHeaderBytes, written_ - kHeaderBytes};
  }

  // Waits until they have arrived. Protocols ask before they allocate.
  void checkReadBytesAvailable(size_t count) {
    if (count > readable_end_ - at_) Fill(count);
  }
  uint32_t readAll(uint8_t* buffer, uint32_t count) {
    std::memcpy(buffer, Take(count).data(), count);
    return count;
  }
  uint32_t read(uint8_t* buffer, uint32_t count) { return readAll(buffer, count); }
  // With no `spare` buffer, the caller wants a string, all of which is sure to come.
  const uint8_t* borrow(const uint8_t* spare, const uint32_t* count) {
    if (spare != nullptr && *count > readable_end_ - at_) return nullptr;
    checkReadBytesAvailable(*count);
    return reinterpret_cast<const uint8_t*>(input_.data() + at_);
  }
  void consume(uint32_t count) { at_ += count; }
  uint32_t readEnd() override;

  void write(const uint8_t* bytes, uint32_t count) {
    if (count > capacity_ - written_) Reserve(2 * (written_ + count));
    std::memcpy(output_.get() + written_, bytes, count);
    written_ += count;
  }
  void flush() override;

 private:
  static constexpr size_t kHeaderBytes = 4;

  void Fill(size_t count);
  void Receive();
  void Reserve(size_t capacity);

  net::Connection* const connection_;
  const bool framed_;
  const size_t message_bytes_;

  std::string input_;  // Without frame headers.
  // Offsets into input_.
  size_t at_ = 0;
  size_t message_end_ = 0;   // As far as the limit lets this message go.
  size_t readable_end_ = 0;  // The lesser of that and what has arrived.
  size_t frame_left_ = 0;
  size_t elements_ = 0;

  std::unique_ptr<char[]> output_;  // Starts with room for a frame header.
  size_t written_ = kHeaderBytes;
  size_t capacity_ = 0;
};

}  // namespace colonnade::thrift_io
