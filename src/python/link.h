#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

#include "colonnade/database.h"
#include "python/gil.h"
#include "python/shared_databases.h"

namespace colonnade::python {

// Becomes Python's InterfaceError.
struct Unusable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A connection's hold on the engine. It owns whatever keeps the database open, so that closing it
// frees the folder whichever Python objects remain. Thread-safe, with or without the GIL.
class Link {
 public:
  static std::shared_ptr<Link> To(OpenDatabase database);
  // For the end of the process, when threads that use them may never finish.
  static void CloseAll();

  std::shared_ptr<Link> Duplicate();
  const std::string& label() const { return label_; }
  bool closed() const { return closed_; }
  bool forked() const { return fork_depth_ != ForkDepth(); }
  // Throws Unusable after Close, or in a forked process. So do Use and UseSession.
  void Check() const;

  // Returns work(database), which runs without the GIL. The link stays open meanwhile.
  template <typename Work>
  auto Use(const Work& work) {
    const GilReleased released;
    const Visit visit(*this);
    return work(*database_);
  }
  // Likewise, when it is this caller's turn. Ctrl-C cancels the work.
  void UseSession(const std::function<void(Session&)>& work);
  void Interrupt();

  // Takes over a table, a scan or a query. The pointer is good within Use and UseSession.
  template <typename T>
  T* Adopt(std::shared_ptr<T> object) {
    const std::scoped_lock lock(mutex_);
    T* address = object.get();
    adopted_.emplace(address, std::move(object));
    return address;
  }
  // Destroys it, as soon as the session is free. Never waits, so a finaliser may call it.
  void Discard(const void* object);

  // Cancels the running statement, and waits for every call to return.
  void Close(std::chrono::steady_clock::duration patience = std::chrono::hours(24));

  // Whether a statement has written since Python last cleared this.
  std::atomic<bool> written = false;

 private:
  // Keeps the engine's objects alive. The last visitor of a closed link destroys them.
  class Visit {
   public:
    explicit Visit(Link& link);
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit();

   private:
    Link& link_;
  };

  explicit Link(OpenDatabase database);
  void TakeTurn(std::thread::id caller, const std::atomic<bool>& stopped);
  void EndTurn();

  const std::string label_;
  const uint32_t fork_depth_ = ForkDepth();
  std::shared_ptr<Database> database_;
  std::unique_ptr<Session> session_;  // Made by the first statement, since a server's costs a call.
  std::atomic<bool> closed_ = false;

  // Never held while waiting for the engine or the GIL. Guards what follows, and making session_.
  std::mutex mutex_;
  std::condition_variable changed_;
  size_t visits_ = 0;
  std::thread::id session_user_;
  std::unordered_map<const void*, std::shared_ptr<void>> adopted_;
  std::vector<std::shared_ptr<void>> discarded_;
};

// An adopted object, which is discarded with this.
template <typename T>
class Adopted {
 public:
  // Requires being within Use or UseSession.
  Adopted(std::shared_ptr<Link> link, std::shared_ptr<T> object)
      : link_(std::move(link)), object_(link_->Adopt(std::move(object))) {}
  Adopted(Adopted&&) = default;
  ~Adopted() {
    if (link_) link_->Discard(object_);
  }

  const std::shared_ptr<Link>& link() const { return link_; }
  // As Link::Use.
  template <typename Work>
  auto Use(const Work& work) const {
    return link_->Use([&](Database&) { return work(*object_); });
  }

 private:
  std::shared_ptr<Link> link_;
  T* object_;
};

}  // namespace colonnade::python
