#pragma once

#include <atomic>
#include <functional>
#include <string_view>

#include "base/cancel.h"
#include "remote/client/pool.h"
#include "remote/wire/operations.h"

namespace colonnade::remote {

// One session of any kind, on a connection of its own. For one thread at a time, except for the two
// calls that cancel.
class Conversation {
 public:
  template <typename... Arguments, typename... Given>
  Conversation(Pool& pool, const Operation<SessionKey(Arguments...)>& open, const Given&... given)
      : lease_(pool.Repeatably([&](Channel& channel) { key_ = channel.Call(open, given...); })) {
    lease_.set_holds_state(true);
  }

  // Returns `work(channel)`, or throws kIo if the connection is lost.
  template <typename Work>
  decltype(auto) Use(const Work& work) {
    return lease_.Use(
        "The session has ended, and a write that was under way may or may not have been applied",
        work);
  }

  // Runs the next statement, which may make requests of its own.
  template <typename Reply, typename... Arguments, typename... Given>
  Reply Run(const Operation<Reply(StatementNumber, Arguments...)>& operation,
            const Channel::OnRequest& on_request, const Given&... given) {
    const StatementNumber number = ++statement_;
    cancel_.Reset();
    return Use([&](Channel& channel) {
      channel.Send(operation, number, given...);
      return channel.Await(operation, on_request);
    });
  }

  Channel& channel() const { return lease_.channel(); }
  bool through_folder() const { return lease_.pool().through_folder(); }
  StatementNumber statement() const { return statement_; }
  const CancelToken& cancel() const { return cancel_; }

  // Marks the present statement as cancelled. May be called from a signal handler.
  void NoteCancel() {
    cancelled_statement_ = statement_.load();
    cancel_.Cancel();
  }
  // Tells the server of that. If it cannot, it ends the session, which has the same effect.
  void SendCancel() const {
    try {
      lease_.pool().Read(kCancel, key_, cancelled_statement_.load());
    } catch (const Error&) {
      channel().connection().Shutdown();
    }
  }

 private:
  SessionKey key_ = 0;  // Set while lease_ is made.
  Lease lease_;
  std::atomic<StatementNumber> statement_ = 0;
  std::atomic<StatementNumber> cancelled_statement_ = 0;
  CancelToken cancel_;
};

}  // namespace colonnade::remote
