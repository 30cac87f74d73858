#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "remote/client/url.h"
#include "remote/wire/channel.h"

namespace colonnade::remote {

class Pool;

// The sole use of one connection, which goes back to its pool afterwards if it is fit to.
class Lease {
 public:
  Lease(Lease&&) = default;
  Lease& operator=(Lease&&) = delete;
  ~Lease();

  Channel& channel() const { return link_->channel; }
  Pool& pool() const { return *pool_; }
  // Says whether the server keeps a scan or a session for this lease, which must then be ended.
  void set_holds_state(bool holds) { holds_state_ = holds; }

  // Returns `work(channel())`. If the connection is lost, throws kIo and ends with `advice`.
  template <typename Work>
  decltype(auto) Use(std::string_view advice, const Work& work) {
    try {
      return work(channel());
    } catch (const net::Disconnected&) {
      FailLost(advice);
    }
  }

 private:
  friend class Pool;

  struct Link {
    std::unique_ptr<net::Connection> connection;
    Channel channel;
  };

  Lease(std::shared_ptr<Pool> pool, std::unique_ptr<Link> link)
      : pool_(std::move(pool)), link_(std::move(link)) {}

  [[noreturn]] void FailLost(std::string_view advice) const;

  std::shared_ptr<Pool> pool_;
  std::unique_ptr<Link> link_;
  bool holds_state_ = false;
};

// The connections to one server, which are made as they are needed. Thread-safe.
class Pool : public std::enable_shared_from_this<Pool> {
 public:
  // A URL, or the path of a database folder's socket.
  using Endpoint = std::variant<ServerUrl, std::filesystem::path>;

  // Makes the first connection, and so throws kIo or kDenied.
  static std::shared_ptr<Pool> Connect(Endpoint endpoint);
  explicit Pool(Endpoint endpoint) : endpoint_(std::move(endpoint)) {}

  bool through_folder() const { return std::holds_alternative<std::filesystem::path>(endpoint_); }

  // Runs `exchange`, which changes no data. If an old connection turns out to be lost, it is run
  // again on a new one.
  Lease Repeatably(const std::function<void(Channel&)>& exchange);

  template <typename Reply, typename... Arguments, typename... Given>
  Reply Read(const Operation<Reply(Arguments...)>& operation, const Given&... given) {
    if constexpr (std::is_void_v<Reply>) {
      Repeatably([&](Channel& channel) { channel.Call(operation, given...); });
    } else {
      Reply reply{};
      Repeatably([&](Channel& channel) { reply = channel.Call(operation, given...); });
      return reply;
    }
  }

  // Sends the request at most once.
  template <typename Reply, typename... Arguments, typename... Given>
  Reply Write(const Operation<Reply(Arguments...)>& operation, const Given&... given) {
    return TakeOpen().Use("The write may or may not have been applied",
                          [&](Channel& channel) { return channel.Call(operation, given...); });
  }

 private:
  friend class Lease;

  Lease Dial();
  std::unique_ptr<Lease::Link> TakeIdle();
  // Passes over connections that the server has closed.
  Lease TakeOpen();
  void Keep(std::unique_ptr<Lease::Link> link);
  // For messages. It has no password.
  std::string name() const;

  const Endpoint endpoint_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Lease::Link>> idle_;  // Guarded by mutex_.
};

}  // namespace colonnade::remote
