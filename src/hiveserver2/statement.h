#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "api/instance.h"
#include "sql/statements/execute.h"

namespace colonnade::hive {

// As clients send them: `K`, `set:hiveconf:K`, `set:hivevar:K` or `use:database`.
using ClientSettings = std::map<std::string, std::string>;

// A SQL session that can have several statements open. Thread-safe. Its queries run side by side,
// and its other statements one at a time.
class SharedSession {
 public:
  // Throws for a database or a setting that it cannot use.
  SharedSession(Instance& instance, const Access& access, const ClientSettings& settings);

  const Access& access() const { return state_.access; }
  Result WithNames(const std::function<Result(const NameLookup&)>& list);

 private:
  friend class Statement;

  std::timed_mutex mutex_;
  SessionState state_;  // Guarded by mutex_.
};

// One statement, which works on a copy of its session's state and so is cancelled alone. For one
// thread at a time, except for Cancel.
class Statement {
 public:
  // `settings` are for this statement only. `session` must outlive it.
  Statement(SharedSession& session, std::string text, ClientSettings settings);

  const std::string& text() const { return text_; }
  ParsedStatement::Kind Compile();
  // The columns are named as in Hive. This object must outlive the result.
  Result Run();
  void Cancel() { state_.cancel.Cancel(); }

 private:
  // Waits for the session's running statement, and lends its macros and temporary tables to `work`.
  void InSession(const std::function<void(SessionState& shared)>& work);

  SharedSession& session_;
  const std::string text_;
  const ClientSettings settings_;
  SessionState state_;
  std::optional<ParsedStatement> parsed_;
};

}  // namespace colonnade::hive
