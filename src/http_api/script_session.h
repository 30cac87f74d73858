#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "http_api/hql_runner.h"
#include "http_api/script_output.h"
#include "service/router.h"
#include "sql/statements/session_state.h"

namespace colonnade::http_api {

enum class Language : uint8_t { kSql, kHql };
inline constexpr std::array<std::string_view, 2> kLanguageNames = {"sql", "hql"};

struct Script {
  Language language = Language::kSql;
  std::string text;
  std::optional<std::string> database;
  std::vector<Parameter> parameters;
  uint64_t max_rows = std::numeric_limits<uint64_t>::max();
};

// One client's state in both languages. Thread-safe: a request waits briefly for the one before,
// which may be ending, and then throws kConflict.
class ScriptSession {
 public:
  ScriptSession(Service& service, const Access& access);

  // Only for ScriptOutput to read, while it is called.
  const SessionState& state() const { return sql_; }

  // A new session in which a query in `language` means the same, or nullptr if there are temporary
  // tables, which cannot be shared.
  std::shared_ptr<ScriptSession> Fork(Language language);

  // Each statement is listed and can be killed, as it is if the client of `call` leaves.
  void Run(const Script& script, const HttpCall& call, ScriptOutput& output);
  // Throws kInvalid unless the script is one statement that only returns rows.
  void RequireQuery(const Script& script);
  // Runs a statement of the server's own, unlisted. Only for a session that no other thread has.
  std::vector<Batch> Query(std::string_view sql);

 private:
  std::unique_lock<std::timed_mutex> Lock();
  // Also makes the script's database current.
  std::unique_lock<std::timed_mutex> Enter(const Script& script);
  void RunSql(const ScriptStatement& statement, const Script& script, RowLimit& output,
              ScriptOutput::Summary& summary);

  Service& service_;
  std::timed_mutex mutex_;  // Guards what follows.
  SessionState sql_;
  HqlRunner hql_;
};

}  // namespace colonnade::http_api
