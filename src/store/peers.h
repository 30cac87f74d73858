#pragma once

// What a store adds if several processes, its nodes, have it open at once. Each has a lease, which
// it renews. One whose lease has run out holds nobody up.

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace colonnade {

class CancelToken;

// A lock that all nodes share, and the right to keep a copy of what it guards. A node keeps its
// share until another wants the lock, so sharing takes no round trip. Thread-safe.
//
// Times that are reserved after taking it follow all that were reserved under earlier holds.
class Latch {
 public:
  class Hold {
   public:
    virtual ~Hold() = default;

    // Throws kIo if the node lost its lease meanwhile, and so the hold.
    virtual void Confirm() const = 0;
  };

  virtual ~Latch() = default;

  // Keeps out every other hold, of this node too. It is a Pin as well.
  virtual std::unique_ptr<Hold> Lock(const CancelToken& cancel) = 0;
  virtual std::unique_ptr<Hold> Share() = 0;
  // The same number for as long as nobody locks it, or 0 if somebody may have it locked. Waits for
  // no hold.
  virtual uint64_t Tenure() = 0;
};

// Thread-safe, and lasts as long as its store.
class Peers {
 public:
  virtual ~Peers() = default;

  // Differs between any two stores, even at one address.
  virtual const std::string& identity() const = 0;
  // Random bytes that only those who can open the store know.
  virtual const std::string& secret() const = 0;

  virtual std::shared_ptr<Latch> LatchOf(const std::string& name) = 0;

  // Lists this node for as long as it lives.
  virtual void Announce(const std::string& address) = 0;
  // The addresses of the live nodes that have one, ascending.
  virtual std::vector<std::string> Addresses() const = 0;

  // For work that may use or publish what the catalog does not name. A snapshot is a pin too.
  virtual std::shared_ptr<const void> Pin() = 0;
  // A time before which no live node took a pin that it still has.
  virtual int64_t OldestPin() const = 0;

  // Finishes or removes what dead nodes left in the store.
  virtual void Tidy() = 0;
};

}  // namespace colonnade
