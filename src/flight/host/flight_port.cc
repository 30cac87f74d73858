#include "flight/host/flight_port.h"

#include <absl/cleanup/cleanup.h>
#include <fcntl.h>
#include <poll.h>

#include <fstream>
#include <sstream>

#include "base/error.h"
#include "base/module.h"
#include "base/version.h"
#include "flight/host/client_call.h"

namespace colonnade {
namespace {

std::string PemText(const std::filesystem::path& path) {
  std::ostringstream text;
  if (!path.empty()) text << std::ifstream(path).rdbuf();
  return text.str();
}

}  // namespace

// Knows which connection each of the module's calls came by.
class FlightPort::Links final : public flight::Host {
 public:
  Links(Service& service, flight::Settings settings)
      : commons_(service), settings_(std::move(settings)) {}

  void Serve(net::Socket& socket) {
    flight::Module& module = StartedModule();
    const auto link = std::make_shared<flight::Link>(commons_, socket);
    std::unique_lock lock(mutex_);
    if (!links_.emplace(socket.peer(), link).second) return;
    lock.unlock();
    const absl::Cleanup end = [&] {
      socket.Shutdown();
      lock.lock();
      links_.erase(socket.peer());
      lock.unlock();
      link->AwaitCalls();
    };
    const int copy = ::fcntl(socket.descriptor(), F_DUPFD_CLOEXEC, 0);
    if (copy < 0) net::FailOnSocket("serve", socket.peer());
    ::fcntl(copy, F_SETFL, O_NONBLOCK);
    module.Adopt(copy);

    constexpr int kExpiryMilliseconds = 60'000;
    pollfd watch{.fd = socket.descriptor(), .events = POLLRDHUP};
    while (::poll(&watch, 1, kExpiryMilliseconds) != 1) commons_.results.Expire();
    commons_.sessions.Expire();
  }

  std::unique_ptr<flight::Call> Admit(Request request) override {
    std::unique_lock lock(mutex_);
    const auto found = links_.find(request.peer);
    if (found == links_.end()) Fail(ErrorCode::kDenied, "The connection has been closed");
    flight::Link::Use use(found->second);
    lock.unlock();
    return flight::NewClientCall(std::move(use), std::move(request));
  }

  void Count(std::string_view method, std::chrono::nanoseconds took, bool failed) override {
    commons_.service.metrics().RequestsOf(flight::kProtocolLabel, method).Record(took, failed);
  }

 private:
  flight::Module& StartedModule() {
    const std::scoped_lock lock(starting_);
    if (module_) return *module_;
    const flight::StartModule start = *static_cast<const flight::StartModule*>(
        LoadFromModule(module_path_.c_str(), flight::kStartModuleSymbol, "Flight SQL"));
    // By way of a descriptor, since the path of a socket must be short.
    const std::filesystem::path& folder = commons_.service.instance().resources().temp_dir;
    temp_folder_ = net::Descriptor(::open(folder.c_str(), O_PATH | O_CLOEXEC));
    settings_.unused_socket = fmt::format("/proc/self/fd/{}/flight.sock", temp_folder_.get());
    module_ = start(*this, settings_);
    ::unlink(settings_.unused_socket.c_str());
    return *module_;
  }

  flight::Commons commons_;
  // Found now, since the program's file may be replaced while it runs.
  const std::filesystem::path module_path_ =
      std::filesystem::read_symlink("/proc/self/exe").parent_path() /
      "../lib/colonnade/libcolonnade_flight.so";

  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<flight::Link>> links_;  // By peer. Guarded by mutex_.

  std::mutex starting_;  // Guards what follows.
  flight::Settings settings_;
  net::Descriptor temp_folder_;
  std::unique_ptr<flight::Module> module_;
};

FlightPort::FlightPort(Service& service, const std::filesystem::path& tls_certificate,
                       const std::filesystem::path& tls_key)
    : links_(std::make_unique<Links>(
          service,
          flight::Settings{std::string(Version()), PemText(tls_certificate), PemText(tls_key),
                           service.limits().message_bytes, service.limits().connections})) {}

FlightPort::~FlightPort() = default;

void FlightPort::Serve(net::Socket& socket) { links_->Serve(socket); }

}  // namespace colonnade
