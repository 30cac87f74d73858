#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "api/shared_session.h"
#include "service/service.h"
#include "service/users.h"

namespace colonnade::flight {

// What a bearer token stands for. Thread-safe.
class ClientSession {
 public:
  struct Prepared {
    std::string text;
    std::vector<Parameter> parameters;
  };

  // `password` is the one that the user logged in with, if the server has users.
  ClientSession(Service& service, const Access& access, std::optional<PasswordHash> password)
      : max_bytes_(service.limits().message_bytes),
        password_(std::move(password)),
        sql_(service.instance(), access) {}

  SharedSession& sql() { return sql_; }
  const Access& access() const { return sql_.access(); }
  const std::optional<PasswordHash>& password() const { return password_; }

  // Returns its handle. This and Bind throw kLimit if the session would hold too much.
  std::string Prepare(std::string text);
  // These two throw kNotFound.
  Prepared FindPrepared(const std::string& handle);
  void Bind(const std::string& handle, std::vector<Parameter> parameters);
  void Unprepare(const std::string& handle);

  std::atomic<ArrowTime> time_unit = ArrowTime::kNanoseconds;
  // Whether the client has used its token, and so could come back on another connection.
  std::atomic<bool> token_used = false;

 private:
  Prepared& RequirePrepared(const std::string& handle);
  void Account(const Prepared* removed, const Prepared& added);

  const size_t max_bytes_;
  const std::optional<PasswordHash> password_;
  SharedSession sql_;

  std::mutex mutex_;  // Guards what follows.
  std::map<std::string, Prepared> prepared_;
  size_t bytes_ = 0;
};

}  // namespace colonnade::flight
