#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>

#include "api/instance.h"
#include "sql/statements/execute.h"

namespace colonnade {

// A SQL session that can have several statements open. Thread-safe. Its queries run side by side,
// and its other statements one at a time.
class SharedSession {
 public:
  SharedSession(Instance& instance, const Access& access)
      : state_{instance.warehouse(), instance.resources(), instance.duck(), instance.query_memory(),
               access} {}

  const Access& access() const { return state_.access; }

  // Waits for the running statement, and returns `use(state)`.
  template <typename Use>
  auto WithState(const Use& use) {
    const std::scoped_lock lock(mutex_);
    return use(state_);
  }

 private:
  friend class SharedStatement;

  std::timed_mutex mutex_;
  SessionState state_;  // Guarded by mutex_.
};

// One statement, which works on a copy of its session's state and so is cancelled alone. For one
// thread at a time, except for Cancel.
class SharedStatement {
 public:
  using Work = std::function<void(SessionState&)>;

  // `session` must outlive it.
  explicit SharedStatement(SharedSession& session);

  // `text` must last until Run returns. `adjust` may change the state, for this statement only.
  ParsedStatement::Kind Compile(std::string_view text, std::span<const Parameter> parameters = {},
                                const Work& adjust = {});
  // This object must outlive the result.
  Result Run();
  void Cancel() { state_.cancel.Cancel(); }

  // In place of Compile and Run: gives `work` the session's present state, once it is free.
  void InSession(const Work& work);
  // It lacks the session's macros and temporary tables.
  SessionState& state() { return state_; }

 private:
  // Waits for the session's running statement, and lends its macros and temporary tables to `work`,
  // which is given the shared state.
  void Borrowing(const Work& work);

  SharedSession& session_;
  SessionState state_;
  std::optional<ParsedStatement> parsed_;
};

}  // namespace colonnade
