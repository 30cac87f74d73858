#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "fuzz/target.h"
#include "net/connection.h"

namespace colonnade::fuzz {

// A peer that sends `input`, `piece_bytes` at a time, and then leaves.
class RecordedConnection final : public net::Connection {
 public:
  RecordedConnection(std::string_view input, size_t piece_bytes)
      : rest_(input), piece_bytes_(piece_bytes) {}

  std::string_view Peek(size_t count) override {
    Require(count <= kMaxPeekBytes, "a peek fits a socket's buffer");
    if (count > rest_.size()) throw net::Disconnected("the input ended");
    while (arrived_ < count) arrived_ = std::min(arrived_ + piece_bytes_, rest_.size());
    return rest_.substr(0, arrived_);
  }
  void Consume(size_t count) override {
    Require(count <= arrived_, "only what has arrived is consumed");
    arrived_ -= count;
    rest_.remove_prefix(count);
  }
  void Read(std::span<char> buffer) override {
    if (buffer.size() > rest_.size()) throw net::Disconnected("the input ended");
    rest_.remove_prefix(rest_.copy(buffer.data(), buffer.size()));
    arrived_ -= std::min(arrived_, buffer.size());
  }
  void Write(std::string_view bytes) override { written_ += bytes; }

  void Shutdown() override { rest_ = {}, arrived_ = 0; }
  bool PeerHasLeft() const override { return rest_.empty(); }
  bool is_tls() const override { return false; }
  const std::string& peer() const override { return peer_; }
  bool from_owner() const override { return false; }

  const std::string& written() const { return written_; }

 private:
  std::string_view rest_;
  size_t piece_bytes_;
  size_t arrived_ = 0;
  std::string written_;
  std::string peer_ = "recording";
};

}  // namespace colonnade::fuzz
