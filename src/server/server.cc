#include "server/server.h"

#include <absl/strings/strip.h>
#include <malloc.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/signalfd.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "base/clock.h"
#include "base/error.h"
#include "base/machine.h"
#include "base/version.h"
#include "flight/host/flight_port.h"
#include "hbase_gateway/gateway.h"
#include "hiveserver2/hive_protocol.h"
#include "net/listener.h"
#include "node/janitor.h"
#include "node/shared_files.h"
#include "server/client_threads.h"
#include "server/http_port.h"
#include "service/repeating.h"
#include "tablespace/rest/rest_api.h"
#include "tablespace/versions/tablespaces.h"

namespace colonnade {
namespace {

constexpr std::chrono::milliseconds kPatrolPeriod(250);
// Threads come and go among the allocator's arenas, and each arena comes to keep the most that it
// ever held. So there are fewer than its eight for each core, and their free pages are given back.
constexpr size_t kArenasForACore = 2;
constexpr std::chrono::seconds kTrimPeriod(10);
// The folder's socket is served as the HTTP port is.
constexpr Port kOwnersSocket{Port::Protocol::kHttp, "socket"};

struct Entrance {
  Port port;
  std::unique_ptr<net::Listener> listener;
};

// Threads inherit the mask, so the signals reach only the descriptor.
net::Descriptor CatchStopSignals() {
  sigset_t signals;
  ::sigemptyset(&signals);
  ::sigaddset(&signals, SIGTERM);
  ::sigaddset(&signals, SIGINT);
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  net::Descriptor descriptor(::signalfd(-1, &signals, SFD_CLOEXEC));
  if (!descriptor) net::FailOnSocket("wait for", "signals");
  return descriptor;
}

// Returns how many connections there is room for, beside the database's own files.
size_t RaiseFileLimit() {
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &files);
  return files.rlim_max / 2;
}

double ResidentBytes() {
  double all_pages = 0;
  double resident_pages = 0;
  std::ifstream("/proc/self/statm") >> all_pages >> resident_pages;
  return resident_pages * static_cast<double>(::sysconf(_SC_PAGESIZE));
}

// Browsers refuse the addresses that stand for every interface.
std::string ConsoleUrl(std::string_view address, bool has_tls) {
  std::string_view loopback;
  if (absl::ConsumePrefix(&address, "0.0.0.0")) loopback = "127.0.0.1";
  if (absl::ConsumePrefix(&address, "[::]")) loopback = "[::1]";
  return fmt::format("{}://{}{}/", has_tls ? "https" : "http", loopback, address);
}

std::string AdvertisedAddress(std::string_view listening_on, const ServerOptions& options) {
  const size_t colon = listening_on.rfind(':');
  std::string host(listening_on.substr(0, colon));
  if (!options.advertised_host.empty()) {
    host = options.advertised_host;
  } else if (host == "0.0.0.0" || host == "[::]") {
    Fail(ErrorCode::kInvalid, "Say with --advertise HOST how the other nodes reach this one");
  }
  return host.append(listening_on.substr(colon));
}

std::vector<Entrance> OpenPorts(const ServerOptions& options, const std::filesystem::path& folder) {
  std::vector<Entrance> entrances;
  for (const Port& port : options.ports) {
    if (!port.number) continue;
    const net::Endpoint endpoint = net::Resolve(options.listen, *port.number).front();
    if (!port.logs_in() && !endpoint.ip().is_loopback() && options.gate.addresses.empty()) {
      Fail(ErrorCode::kInvalid,
           "HBase's Thrift clients cannot log in. To listen on {}, say who may connect with "
           "--allow-address, or give --hbase-port off --thrift2-port off",
           options.listen);
    }
    try {
      entrances.push_back({port, std::make_unique<net::Listener>(endpoint)});
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kConflict) throw;
      Fail(error.code(), "{0}. Stop what is using it, or give --{1}-port N or --{1}-port off",
           error.what(), port.name);
    }
  }
  entrances.push_back({kOwnersSocket, std::make_unique<net::Listener>(ServerSocket(folder))});
  return entrances;
}

std::optional<net::TlsIdentity> LoadIdentity(const ServerOptions& options) {
  if (options.tls_certificate.empty()) return std::nullopt;
  return net::TlsIdentity(options.tls_certificate, options.tls_key);
}

class Server {
 public:
  explicit Server(const ServerOptions& options)
      : signals_(CatchStopSignals()),
        max_connections_(std::min(options.limits.connections, RaiseFileLimit())),
        log_(options.log_level),
        tls_(LoadIdentity(options)),
        instance_(options.location, options.database, Instance::Use::kServer),
        gate_(instance_, options.gate, net::Resolve(options.listen, 0).front().ip(), log_),
        service_(instance_, options.limits, log_, gate_, [] { ::kill(::getpid(), SIGTERM); }),
        hbase_(service_, options.hbase_durability),
        hive_(service_),
        flight_(service_, options.tls_certificate, options.tls_key),
        http_(service_),
        tablespaces_(service_, instance_.tablespaces(), http_.router(), options.tablespaces),
        entrances_(OpenPorts(options, instance_.folder())) {
    AddGauges();
    if (instance_.tablespaces().peers() != nullptr) StartAsNode(options);
    log_.Write(Log::Level::kInfo, "started",
               {{"version", Version()},
                {"folder", instance_.name()},
                {"max_connections", fmt::to_string(max_connections_)}});
  }

  ~Server() {
    log_.Write(Log::Level::kInfo, "stopping");
    service_.activity().Close();
  }

  std::string Addresses() const {
    std::string lines;
    for (const auto& [port, listener] : entrances_) {
      lines += fmt::format("{} {}\n", port.name, listener->address());
      // The folder's socket speaks HTTP too.
      if (port.name == "http") {
        lines += fmt::format("console {}\n", ConsoleUrl(listener->address(), tls_.has_value()));
      }
    }
    return lines;
  }

  void AcceptUntilStopped() {
    std::vector<pollfd> watched;
    for (const Entrance& entrance : entrances_) {
      watched.push_back({entrance.listener->descriptor(), POLLIN});
    }
    watched.push_back({signals_.get(), POLLIN});
    auto next_patrol = std::chrono::steady_clock::now();
    auto next_trim = next_patrol + kTrimPeriod;
    while (watched.back().revents == 0) {
      ::poll(watched.data(), watched.size(), kPatrolPeriod.count());
      clients_.Reap();
      for (size_t i = 0; i < entrances_.size(); ++i) {
        if (watched[i].revents != 0) Accept(entrances_[i]);
      }
      const auto now = std::chrono::steady_clock::now();
      if (now >= next_patrol) {
        gate_.Patrol();
        next_patrol = now + kPatrolPeriod;
      }
      if (now >= next_trim) {
        ::malloc_trim(0);
        next_trim = now + kTrimPeriod;
      }
    }
  }

 private:
  void StartAsNode(const ServerOptions& options) {
    for (const auto& [port, listener] : entrances_) {
      if (port.name != "http") continue;
      tablespaces_.Join(fmt::format("{}://{}", tls_ ? "https" : "http",
                                    AdvertisedAddress(listener->address(), options)));
    }
    // So that the patrol sees a user's removal.
    chores_.push_back(Repeating(kPatrolPeriod, log_, "users_not_reloaded",
                                [this] { instance_.files().Refresh(); }));
    chores_.push_back(
        Repeating(std::chrono::seconds(options.tidy_seconds), log_, "not_tidied",
                  [janitor = Janitor(instance_.warehouse())]() mutable { janitor.Round(); }));
  }

  void AddGauges() {
    Metrics& metrics = service_.metrics();
    metrics.AddGauge("start_time_seconds", "When the server started.",
                     [start = SystemNanos() / 1'000'000'000] { return start; });
    metrics.AddGauge("resident_bytes", "Memory in use, with mapped files.", ResidentBytes);
    metrics.AddGauge("connections", "Open connections.", [this] { return clients_.count(); });
    metrics.AddGauge("connections_refused_total", "Connections refused at the limit.",
                     [this] { return refused_.load(); });
    metrics.AddGauge("queries", "Statements that are waiting, running or paused.",
                     [this] { return service_.activity().List({}).size(); });
  }

  void Accept(const Entrance& entrance) {
    try {
      std::unique_ptr<net::Socket> socket = entrance.listener->Accept();
      if (!socket) return;
      // The owner can always come in, to see what is wrong.
      if (clients_.count() >= max_connections_ && !socket->from_owner()) {
        Refuse(*socket, entrance.port);
        return;
      }
      clients_.Start(std::move(socket),
                     [this, port = entrance.port](net::Socket& client) { Serve(client, port); });
    } catch (const net::Disconnected&) {
      // It left before it could be refused.
    } catch (const Error& error) {
      log_.Write(Log::Level::kError, "accept_failed", {{"error", error.what()}});
      std::this_thread::sleep_for(kPatrolPeriod);
    }
  }

  void Refuse(net::Socket& socket, const Port& port) {
    const std::string reason =
        fmt::format("The server is at its limit of {} connections", max_connections_);
    // A flood must not fill the log.
    if (std::has_single_bit(++refused_)) {
      log_.Write(Log::Level::kWarning, "connection_refused",
                 {{"peer", socket.peer()}, {"error", reason}});
    }
    if (!tls_ &&
        (port.protocol == Port::Protocol::kHttp || port.protocol == Port::Protocol::kRest)) {
      net::RefuseHttp(socket, 503, reason);
    }
  }

  void Serve(net::Socket& socket, const Port& port) {
    const auto report = [&](Log::Level level, std::string_view error) {
      log_.Write(level, "connection_ended",
                 {{"port", port.name}, {"peer", socket.peer()}, {"error", error}});
    };
    try {
      Gate::Visit visit(gate_, socket, /*by_address=*/!port.logs_in());
      // gRPC shakes hands itself.
      if (tls_ && !socket.from_owner() && port.protocol != Port::Protocol::kFlight) {
        if (socket.PeerStartsTls()) {
          visit.AcceptTls(*tls_);
        } else if (port.logs_in()) {
          net::RefuseHttp(socket, 400, "This port needs TLS");
          Fail(ErrorCode::kDenied, "The client did not use TLS");
        }
      }
      Converse(socket, port.protocol);
    } catch (const net::Disconnected& end) {
      report(Log::Level::kDebug, end.what());
    } catch (const Error& error) {
      report(Log::Level::kWarning, error.what());
    } catch (const std::exception& error) {
      report(Log::Level::kError, error.what());
    }
  }

  void Converse(net::Socket& connection, Port::Protocol protocol) {
    switch (protocol) {
      case Port::Protocol::kThrift1:
        return hbase_.ServeThrift1(connection);
      case Port::Protocol::kThrift2:
        return hbase_.ServeThrift2(connection);
      case Port::Protocol::kRest:
        return hbase_.ServeRest(connection);
      case Port::Protocol::kHive:
        return hive_.Serve(connection);
      case Port::Protocol::kFlight:
        return flight_.Serve(connection);
      case Port::Protocol::kHttp:
        return http_.Serve(connection);
    }
  }

  // Stopping is the reverse of this order: the ports close, then connections, then the database.
  const net::Descriptor signals_;
  const size_t max_connections_;
  std::atomic<uint64_t> refused_ = 0;
  Log log_;
  const std::optional<net::TlsIdentity> tls_;
  Instance instance_;
  Gate gate_;
  Service service_;
  HbaseGateway hbase_;
  HiveProtocol hive_;
  FlightPort flight_;
  HttpPort http_;
  tablespace::RestApi tablespaces_;
  ClientThreads clients_;
  const std::vector<Entrance> entrances_;
  std::vector<std::jthread> chores_;
};

}  // namespace

void RunServer(const ServerOptions& options,
               const std::function<void(const std::string& addresses)>& on_ready) {
  ::mallopt(M_ARENA_MAX, static_cast<int>(kArenasForACore * ThreadsOrDefault(0)));
  Server server(options);
  on_ready(server.Addresses());
  server.AcceptUntilStopped();
}

}  // namespace colonnade
