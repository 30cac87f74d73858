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

class Instance;
class SharedFiles;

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
  Gate(Instance& instance, const GateOptions& options, const net::Ip& listening_on, const Log& log);

  Access LogIn(const net::Connection& from, const std::optional<net::Credentials>& credentials);
  Access LogIn(net::HttpExchange& request);
  Access AdmitByAddress(const net::Connection& from);
  Access AdmitByAddress(net::HttpExchange& request);

  // Lets a connection stay that has shown itself to be from another node.
  void AdmitPeer(const net::Connection& from) { Welcome(from, CurrentUsers(), ""); }

  // False while anyone may come in.
  bool NeedsPasswords() { return !IsOpen(*CurrentUsers()); }
  std::optional<PasswordHash> PasswordOf(std::string_view name);
  // Lets in a user who logged in earlier, unless the password is no longer `password`.
  std::optional<Access> Readmit(const net::Connection& from, const std::string& name,
                                const PasswordHash& password);

  // The steps of logging a request in. If they throw, they have answered 401 or 403.
  static void RefuseOtherSites(net::HttpExchange& request);
  // For a request that needs no password.
  void RefuseOtherHosts(net::HttpExchange& request) const;
  // Asking makes a browser show a dialog of its own.
  Access LogInOrRefuse(net::HttpExchange& request, bool ask_for_password);

  const std::filesystem::path& folder() const { return folder_; }

  // Closes the connections that have not logged in in time, and those whose user has since been
  // changed or removed. Call it every so often.
  void Patrol();

 private:
  struct AllowedAddress {
    net::IpRange range;
    std::string user;
  };

  std::shared_ptr<const Users> CurrentUsers();
  // Without asking the cluster.
  std::shared_ptr<const Users> UsersOfFile();
  bool IsOpen(const Users& users) const { return users.empty() && loopback_only_; }
  std::optional<Access> AccessOf(const net::Ip& ip, const Users& users) const;
  net::Ip IpOf(const net::Connection& connection);
  void Welcome(const net::Connection& connection, const std::shared_ptr<const Users>& judged_by,
               const std::string& user);

  const std::filesystem::path folder_;
  SharedFiles& files_;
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
