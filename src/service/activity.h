#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/access.h"
#include "net/connection.h"

namespace colonnade {

// The statements that a server is running, so that they can be listed and killed. Thread-safe.
class Activity {
 public:
  // A statement is listed for as long as this lives.
  class Statement {
   public:
    virtual ~Statement() = default;

    // Does a heavy part of the statement, such as starting it or computing rows, and throws what
    // `work` throws. It runs below the priority of puts and gets, and may first wait for its turn.
    // If `client` leaves meanwhile, the statement is cancelled.
    virtual void Run(const std::function<void()>& work, const net::Connection* client) = 0;
  };

  virtual ~Activity() = default;

  // `cancel` may be called from any thread, until the statement is destroyed.
  virtual std::unique_ptr<Statement> Begin(std::string_view protocol, const Access& access,
                                           std::string_view text, std::function<void()> cancel) = 0;
};

}  // namespace colonnade
