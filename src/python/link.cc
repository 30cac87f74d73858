#include "python/link.h"

#include <absl/cleanup/cleanup.h>

#include <ranges>
#include <utility>

#include "base/error.h"
#include "python/per_process.h"

namespace colonnade::python {
namespace {

constexpr std::chrono::milliseconds kCancelInterval(10);
constexpr std::chrono::seconds kPatienceAtExit(2);

struct OpenLinks {
  std::mutex mutex;
  std::unordered_map<const Link*, std::weak_ptr<Link>> all;
};

}  // namespace

Link::Link(OpenDatabase database)
    : label_(std::move(database.label)), database_(std::move(database.database)) {}

std::shared_ptr<Link> Link::To(OpenDatabase database) {
  auto& links = PerProcess<OpenLinks>();
  std::shared_ptr<Link> link(new Link(std::move(database)), [&links](Link* unused) {
    // The files and sockets are the parent's, and closing would wait for its threads.
    if (unused->forked()) return;
    const std::unique_ptr<Link> last(unused);
    last->Close();
    const std::scoped_lock lock(links.mutex);
    links.all.erase(unused);
  });
  const std::scoped_lock lock(links.mutex);
  links.all[link.get()] = link;
  return link;
}

void Link::CloseAll() {
  auto& links = PerProcess<OpenLinks>();
  std::unique_lock lock(links.mutex);
  const auto values = std::views::values(links.all);
  const std::vector<std::weak_ptr<Link>> all(values.begin(), values.end());
  lock.unlock();
  for (const std::weak_ptr<Link>& weak : all) {
    if (const auto link = weak.lock()) link->Close(kPatienceAtExit);
  }
}

std::shared_ptr<Link> Link::Duplicate() {
  return Use([&](Database&) { return To({database_, label_}); });
}

void Link::Check() const {
  if (forked()) {
    throw Unusable(
        "The connection belongs to the process that this one was forked from. Connect again, to a "
        "server, or use multiprocessing's \"spawn\" start method");
  }
  if (closed_) throw Unusable("The connection is closed");
}

Link::Visit::Visit(Link& link) : link_(link) {
  link.Check();  // A forked process must not touch the lock.
  const std::scoped_lock lock(link.mutex_);
  link.Check();
  ++link.visits_;
}

Link::Visit::~Visit() {
  std::unique_lock lock(link_.mutex_);
  --link_.visits_;
  if (!link_.closed_) return;
  link_.changed_.notify_all();
  if (link_.visits_ > 0) return;
  // They are destroyed in the reverse order.
  const auto database = std::move(link_.database_);
  const auto session = std::move(link_.session_);
  const auto adopted = std::exchange(link_.adopted_, {});
  const auto discarded = std::exchange(link_.discarded_, {});
  lock.unlock();
}

void Link::TakeTurn(std::thread::id caller, const std::atomic<bool>& stopped) {
  std::unique_lock lock(mutex_);
  if (session_user_ == caller) {
    Fail(ErrorCode::kInvalid,
         "The connection is in the middle of a call by this thread, such as an ingest that is "
         "reading its data. Use connection.duplicate() for the other statement");
  }
  while (session_user_ != std::thread::id()) {
    changed_.wait_for(lock, kCancelInterval);
    Check();
    if (stopped) Fail(ErrorCode::kCancelled, "Cancelled");
  }
  session_user_ = caller;
}

void Link::EndTurn() {
  std::unique_lock lock(mutex_);
  while (!discarded_.empty()) {
    auto discarded = std::exchange(discarded_, {});
    lock.unlock();
    discarded.clear();
    lock.lock();
  }
  session_user_ = {};
  changed_.notify_all();
}

void Link::UseSession(const std::function<void(Session&)>& work) {
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<bool> stopped = false;
  std::atomic<bool> has_turn = false;
  const auto in_turn = [&] {
    const Visit visit(*this);
    TakeTurn(caller, stopped);
    has_turn = true;
    const absl::Cleanup end_turn = [&] {
      has_turn = false;
      EndTurn();
    };
    if (!session_) {
      auto session = database_->NewSession();
      const std::scoped_lock lock(mutex_);
      session_ = std::move(session);
    }
    work(*session_);
  };
  RunInterruptibly(in_turn, [&] {
    stopped = true;
    if (has_turn) Interrupt();
  });
}

void Link::Interrupt() try {
  Use([&](Database&) {
    std::unique_lock lock(mutex_);
    Session* session = session_.get();
    lock.unlock();
    if (session != nullptr) session->Cancel();
  });
} catch (const Unusable&) {
  // Closing has stopped it.
}

void Link::Discard(const void* object) try {
  Use([&](Database&) {
    std::unique_lock lock(mutex_);
    if (auto entry = adopted_.extract(object)) discarded_.push_back(std::move(entry.mapped()));
    if (session_user_ != std::thread::id()) return;
    session_user_ = std::this_thread::get_id();
    lock.unlock();
    EndTurn();
  });
} catch (const Unusable&) {
  // It has gone with the rest.
}

void Link::Close(std::chrono::steady_clock::duration patience) try {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  Use([&](Database&) {
    std::unique_lock lock(mutex_);
    if (closed_.exchange(true)) return;
    while (visits_ > 1 && std::chrono::steady_clock::now() < deadline) {
      // Again each time, since a statement that is just starting forgets it.
      if (Session* session = session_.get(); session && session_user_ != std::thread::id()) {
        lock.unlock();
        session->Cancel();
        lock.lock();
      }
      // A signal's handler, or the source of an ingest, cannot wait for the call that it is in.
      if (session_user_ == std::this_thread::get_id()) return;
      changed_.wait_for(lock, kCancelInterval, [&] { return visits_ == 1; });
    }
  });
} catch (const Unusable&) {
  // Closing twice does nothing.
}

}  // namespace colonnade::python
