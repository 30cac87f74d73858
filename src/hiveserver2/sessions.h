#pragma once

#include <atomic>
#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "hiveserver2/operation.h"
#include "service/service.h"

namespace colonnade::hive {

// What a client has open. Thread-safe.
class Session {
 public:
  Session(int version, std::shared_ptr<SharedSession> sql, const net::Connection* connection)
      : version_(version), sql_(std::move(sql)), connection_(connection) {}

  // The protocol's, counted from 0.
  int version() const { return version_; }
  const std::shared_ptr<SharedSession>& sql() const { return sql_; }
  // The one that it ends with, or nullptr over HTTP.
  const net::Connection* connection() const { return connection_; }

  // Call before starting an operation. Some clients never close theirs, so at the limit this
  // closes the oldest that has nothing left to read. Throws kLimit if there is none.
  void MakeRoom();
  // Returns its id.
  std::string Add(std::shared_ptr<Operation> operation);
  // Throws kNotFound.
  std::shared_ptr<Operation> Find(const std::string& id);
  void Close(const std::string& id);

 private:
  const int version_;
  const std::shared_ptr<SharedSession> sql_;
  const net::Connection* const connection_;

  std::mutex mutex_;  // Guards what follows.
  uint64_t last_number_ = 0;
  std::map<std::string, std::shared_ptr<Operation>> operations_;  // Ids sort by age.
};

// A server's sessions, each known by a random secret. Thread-safe.
class Sessions {
 public:
  explicit Sessions(Service& service);

  RewindBudget& rewind_budget() { return rewind_budget_; }

  // Returns its secret. Throws kLimit.
  std::string Add(std::shared_ptr<Session> session);
  // Throws kNotFound.
  std::shared_ptr<Session> Find(const std::string& secret);
  void Close(const std::string& secret);
  void CloseAllOf(const net::Connection& connection);

 private:
  struct Entry {
    std::shared_ptr<Session> session;
    std::chrono::steady_clock::time_point last_used;
  };

  void CloseIf(const std::function<bool(const Entry&)>& is_over);

  const size_t limit_;
  RewindBudget rewind_budget_;
  std::mutex mutex_;
  std::map<std::string, Entry> entries_;  // Guarded by mutex_.
};

}  // namespace colonnade::hive
