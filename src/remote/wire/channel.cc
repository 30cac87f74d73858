#include "remote/wire/channel.h"

#include <cstring>
#include <limits>
#include <memory>

#include "base/error.h"

namespace colonnade::remote {
namespace {

using BodyLength = uint32_t;
constexpr size_t kHeaderBytes = sizeof(BodyLength) + 1;
// An idle connection keeps no larger buffer.
constexpr size_t kKeptBytes = size_t{2} << 20;

std::string TooLong(size_t bytes, size_t limit) {
  return fmt::format(
      "A message of {} bytes is over the server's limit of {}. Send or ask for less at once",
      fmt::group_digits(bytes), fmt::group_digits(limit));
}

}  // namespace

Failure Failure::Of(const std::exception& error) {
  const auto* ours = dynamic_cast<const Error*>(&error);
  return {ours != nullptr ? ours->code() : ErrorCode::kIo, error.what()};
}

void Frame::Reject() const {
  Fail(ErrorCode::kInvalid, "A message of kind {} does not follow the protocol", kind);
}

Channel::Channel(net::Connection& connection, size_t max_bytes)
    : connection_(connection),
      max_bytes_(std::min<size_t>(max_bytes, std::numeric_limits<BodyLength>::max())) {}

Frame Channel::Receive() {
  ByteReader header(connection_.Peek(kHeaderBytes));
  const size_t length = header.Raw<BodyLength>();
  const uint8_t kind = header.Byte();
  connection_.Consume(kHeaderBytes);
  if (length > max_bytes_) {
    Refuse({ErrorCode::kLimit, TooLong(length, max_bytes_)});
    Abandon("a message was too long");
  }
  // Untouched, so a length that is claimed and never sent costs no memory.
  std::shared_ptr<char[]> bytes = std::make_shared_for_overwrite<char[]>(length + 1);
  const std::span<char> body(bytes.get(), length);
  if (length > 0) connection_.Read(body);
  return {kind, {{body.data(), body.size()}, std::move(bytes)}};
}

void Channel::Refuse(Failure failure) {
  if (failure.message.size() > max_bytes_ / 2) failure.message.resize(max_bytes_ / 2);
  Begin(Frame::kFailure);
  Encode(out_, failure);
  Finish(/*awaits_reply=*/false);
}

void Channel::Begin(uint8_t kind) {
  out_.resize(kHeaderBytes);
  out_.back() = static_cast<char>(kind);
}

void Channel::Finish(bool awaits_reply) {
  const size_t length = out_.size() - kHeaderBytes;
  if (length <= max_bytes_) {
    const auto written = static_cast<BodyLength>(length);
    std::memcpy(out_.data(), &written, sizeof(written));
    if (awaits_reply) ++awaited_;
    connection_.Write(out_);
  }
  if (out_.capacity() > kKeptBytes) std::string().swap(out_);
  if (length > max_bytes_) throw Error(ErrorCode::kLimit, TooLong(length, max_bytes_));
}

Frame Channel::AwaitReply(const OnRequest& on_request) {
  Frame frame = Receive();
  for (; frame.kind > Frame::kFailure; frame = Receive()) {
    if (!on_request) Abandon("a request came in place of a reply");
    try {
      on_request(frame);
    } catch (...) {
      // The reply will never be read, so it must not pass for a later request's.
      connection_.Shutdown();
      throw;
    }
  }
  --awaited_;
  if (frame.kind == Frame::kFailure) std::get<0>(frame.Decode<Failure>()).Throw();
  return frame;
}

void Channel::Abandon(const std::string& reason) {
  connection_.Shutdown();
  throw net::Disconnected(reason);
}

}  // namespace colonnade::remote
