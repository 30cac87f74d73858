#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "net/connection.h"
#include "remote/wire/codec.h"

namespace colonnade::remote {

// An Error, as it travels.
struct Failure {
  // Any other exception counts as kIo.
  static Failure Of(const std::exception& error);
  [[noreturn]] void Throw() const { throw Error(code, message); }

  ErrorCode code = ErrorCode::kIo;
  std::string message;
};

template <>
inline constexpr std::optional kLastOf<ErrorCode> = ErrorCode::kDenied;
template <>
inline constexpr std::tuple kMembersOf<Failure> = {&Failure::code, &Failure::message};

// As a reply's type: none is sent, so the sender goes on at once.
struct NoReply {};

// One thing that a side may ask of the other, as `Operation<Reply(Arguments...)>`.
template <typename Signature>
struct Operation {
  uint8_t number;
  std::string_view name;
};

struct Frame {
  // All other kinds are the numbers of operations.
  static constexpr uint8_t kReply = 0;
  static constexpr uint8_t kFailure = 1;

  template <typename Signature>
  bool Is(const Operation<Signature>& operation) const {
    return kind == operation.number;
  }

  // Throws kInvalid unless the body is exactly these values.
  template <typename... Values>
  std::tuple<Values...> Decode() const try {
    Decoder in(body);
    std::tuple<Values...> values{in.Get<Values>()...};
    if (!in.done()) FailMalformed();
    return values;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kDamaged) throw;
    Reject();
  }
  [[noreturn]] void Reject() const;

  uint8_t kind = 0;
  SharedBytes body;
};

// Either end of a connection. For one thread at a time. Every call may throw net::Disconnected.
class Channel {
 public:
  // Deals with a request that the other side makes before it replies.
  using OnRequest = std::function<void(const Frame&)>;

  // No frame's body may pass `max_bytes`, in either direction.
  Channel(net::Connection& connection, size_t max_bytes);

  net::Connection& connection() const { return connection_; }
  size_t max_bytes() const { return max_bytes_; }
  // How much of a stream to put in one frame: `usual`, unless the limit is low.
  size_t PieceBytes(size_t usual) const { return std::min(usual, max_bytes_ / 8); }
  // Whether every request has had its reply.
  bool settled() const { return awaited_ == 0; }

  // Throws kLimit, having sent nothing, if the request is too long.
  template <typename Reply, typename... Arguments, typename... Given>
  void Send(const Operation<Reply(Arguments...)>& operation, const Given&... given) {
    Begin(operation.number);
    (Codec<Arguments>::Put(out_, given), ...);
    Finish(/*awaits_reply=*/!std::is_same_v<Reply, NoReply>);
  }

  // Returns the reply to the oldest request that lacks one, or throws its failure.
  template <typename Reply, typename... Arguments>
  Reply Await(const Operation<Reply(Arguments...)>& /*operation*/,
              const OnRequest& on_request = {}) {
    [[maybe_unused]] const Frame reply = AwaitReply(on_request);
    if constexpr (!std::is_void_v<Reply>) return std::get<0>(reply.Decode<Reply>());
  }

  template <typename Reply, typename... Arguments, typename... Given>
  Reply Call(const Operation<Reply(Arguments...)>& operation, const Given&... given) {
    Send(operation, given...);
    return Await(operation);
  }

  Frame Receive();

  // Calls `perform` with the arguments of `request`, and replies with what it returns or throws.
  // Returns whether it succeeded. If the operation has no reply, what it throws is passed on.
  template <typename Reply, typename... Arguments, typename Perform>
  bool Answer(const Operation<Reply(Arguments...)>& /*operation*/, const Frame& request,
              const Perform& perform) {
    const auto run = [&] { return std::apply(perform, request.Decode<Arguments...>()); };
    if constexpr (std::is_same_v<Reply, NoReply>) {
      run();
      return true;
    } else {
      try {
        if constexpr (std::is_void_v<Reply>) {
          run();
          Begin(Frame::kReply);
        } else {
          const auto reply = run();
          Begin(Frame::kReply);
          Codec<Reply>::Put(out_, reply);
        }
        Finish(/*awaits_reply=*/false);
        return true;
      } catch (const net::Disconnected&) {
        throw;
      } catch (const std::exception& error) {
        Refuse(Failure::Of(error));
        return false;
      }
    }
  }
  void Refuse(Failure failure);

 private:
  void Begin(uint8_t kind);
  void Finish(bool awaits_reply);
  Frame AwaitReply(const OnRequest& on_request);
  // For when the two sides no longer agree on where they are.
  [[noreturn]] void Abandon(const std::string& reason);

  net::Connection& connection_;
  size_t max_bytes_;
  std::string out_;
  size_t awaited_ = 0;
};

}  // namespace colonnade::remote
