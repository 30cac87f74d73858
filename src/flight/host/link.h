#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "arrow_io/arrow_batches.h"
#include "flight/host/client_session.h"
#include "service/held.h"

namespace colonnade::flight {

inline constexpr std::string_view kProtocolLabel = "flight";

// A statement in the server's list, with its rows once it has any.
struct Running {
  Running(Service& service, std::shared_ptr<ClientSession> in, std::string_view text)
      : session(std::move(in)),
        statement(session->sql()),
        listing(service.activity().Begin(kProtocolLabel, session->access(), text,
                                         [this] { statement.Cancel(); })) {}

  const std::shared_ptr<ClientSession> session;
  SharedStatement statement;
  const std::unique_ptr<Activity::Statement> listing;
  std::optional<ArrowBatches> rows;
  std::atomic<bool> opened = false;
};

// What all of the port's connections share.
struct Commons {
  explicit Commons(Service& of) : service(of) {}

  Service& service;
  Held<ClientSession> sessions{"session", service.limits().sessions, std::chrono::hours(24)};
  // By their tickets. One that is not read holds a snapshot and a share of the memory for queries.
  Held<Running> results{"result", service.limits().scanners, std::chrono::minutes(5)};
};

// One connection. What it has left with the server goes with it. Thread-safe.
class Link {
 public:
  // Keeps the connection's socket open.
  class Use {
   public:
    explicit Use(std::shared_ptr<Link> link);
    Use(Use&&) noexcept = default;
    ~Use();

    Link* operator->() const { return link_.get(); }

   private:
    std::shared_ptr<Link> link_;
  };

  struct Login {
    std::string token;
    std::shared_ptr<ClientSession> session;
  };

  Link(Commons& commons, const net::Connection& connection)
      : commons_(commons), connection_(connection) {}
  ~Link();

  Commons& commons() const { return commons_; }
  const net::Connection& connection() const { return connection_; }

  // Finds or opens the session for a request's `authorization` header. Throws kDenied or kLimit.
  Login LogIn(std::string_view authorization, bool is_handshake);
  void EndSession(const std::string& token);
  // Returns the result's ticket.
  std::string Hold(const std::shared_ptr<Running>& result);

  // Returns when there is no Use.
  void AwaitCalls();

 private:
  Login Resume(const std::string& token);
  // Ends the session unless its client could come back to it.
  void Leave(const std::string& token);

  Commons& commons_;
  const net::Connection& connection_;

  std::mutex mutex_;                // Guards what follows.
  Login own_;                       // For requests without a token.
  std::deque<std::string> tokens_;  // Of the sessions opened here.
  std::deque<std::string> tickets_;
  size_t calls_ = 0;
  std::condition_variable call_ended_;
};

}  // namespace colonnade::flight
