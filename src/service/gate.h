#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "base/access.h"
#include "net/http.h"
#include "net/socket.h"
#include "service/log.h"
#include "service/passwords.h"
#include "service/users.h"

namespace colonnade {

struct GateOptions {
  // Who may use the protocols that cannot log in: `RANGE`, with every right, or `RANGE=USER`.
  std::vector<std::string> addresses;
  // The names, besides `localhost`, by which clients without a password may call this server.
  std::vector<std::string> hosts;
  // Whose files clients may name, besides the database's `warehouse`.
  std::vector<std::filesystem::path> folders;
  size_t login_seconds = 30;
};

// Decides who comes in, and with what rights. Service describes the ways in. Thread-safe.
class Gate {
 public:
  // Lists a connection for as long as it lives. Only listed ones can log in.
  class Visit {
   public:
    // If the client has to log in, its time for that starts now.
    Visit(Gate& gate, net::Socket& socket, bool by_address);
    ~Visit();
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;

    // Waits for the handshake no longer than for a log-in.
    void AcceptTls(const net::TlsIdentity& identity);

   private:
    friend class Gate;

    Gate& gate_;
    net::Socket& socket_;
    // These are guarded by the gate's mutex.
    std::optional<std::chrono::steady_clock::time_point> deadline_;
    std::optional<std::string> user_;  // The name that it came in under, empty for none.
  };

  // Throws kInvalid for options that are wrong or unsafe.
  Gate(const std::filesystem::path& database_folder, const GateOptions& options,
       const net::Ip& listening_on, const Log& log);

  Access LogIn(const net::Connection& from, const std::optional<net::Credentials>& credentials);
  Access LogIn(net::HttpExchange& request);
  Access AdmitByAddress(const net::Connection& from);
  Access AdmitByAddress(net::HttpExchange& request);

  // Closes the connections that have not logged in in time, and those whose user has since been
  // changed or removed. Call it every so often.
  void Patrol();

 private:
  struct AllowedAddress {
    net::IpRange range;
    std::string user;
  };

  std::shared_ptr<const Users> CurrentUsers();
  bool IsOpen(const Users& users) const { return users.empty() && loopback_only_; }
  std::optional<Access> AccessOf(const net::Ip& ip, const Users& users) const;
  net::Ip IpOf(const net::Connection& connection);
  void Welcome(const net::Connection& connection, const std::shared_ptr<const Users>& judged_by,
               const std::string& user);
  void RefuseOtherSites(net::HttpExchange& request, bool has_password) const;

  const std::filesystem::path folder_;
  const std::vector<std::string> hosts_;
  const std::chrono::seconds login_time_;
  const bool loopback_only_;
  const Log& log_;
  std::vector<AllowedAddress> addresses_;
  Access client_;  // What every client starts from.
  PasswordChecker passwords_;

  std::mutex mutex_;  // Guards what follows.
  std::shared_ptr<const Users> users_;
  std::tuple<uint64_t, int64_t, int64_t> users_stamp_;
  std::unordered_map<const net::Connection*, Visit*> visits_;
};

}  // namespace colonnade
