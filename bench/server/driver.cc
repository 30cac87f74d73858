// The load generator: `server_driver PORT`. One thread keeps one operation in flight on each
// connection. It answers these requests, as serving.h describes:
//
//   create   table, rows                 makes and fills a table
//   connect  connections, idle           replaces the connections; each has made one call
//   run      table, workload, seconds    gives operations, seconds and p99_seconds
//   check    table, workload, count      gives a digest of the replies, from one connection

#include <sys/epoll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <deque>
#include <map>
#include <stdexcept>
#include <utility>

#include "link.h"
#include "serving.h"
#include "workload.h"

namespace colonnade::ycsb {
namespace {

using Json = nlohmann::json;
using Timer = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

class Generator {
 public:
  explicit Generator(uint16_t port) : port_(port), poller_(epoll_create1(0)) {}
  ~Generator() { close(poller_); }
  Generator(const Generator&) = delete;
  Generator& operator=(const Generator&) = delete;

  Json Answer(const Json& request) {
    const std::string action = request.at("action");
    if (action == "connect") return Connect(request.at("connections"), request.at("idle"));
    const std::string table = request.at("table");
    if (action == "create") {
      Link link(port_);
      tables_.try_emplace(table, link, table, request.at("rows").get<uint64_t>());
      return {};
    }
    const std::string name = request.at("workload");
    if (action == "check") return Check(tables_.at(table), name, request.at("count"));
    return Run(tables_.at(table), name, Seconds(request.at("seconds").get<double>()));
  }

 private:
  struct User {
    explicit User(uint16_t port) : link(port) {
      link.calls().send_getThriftServerType();
      link.Call();
    }

    Link link;
    Operation operation;
    Timer::time_point started;
  };

  Json Connect(size_t connections, size_t idle) {
    busy_.clear();
    idle_.clear();
    while (idle_.size() < idle) idle_.emplace_back(port_);
    while (busy_.size() < connections) {
      User& user = busy_.emplace_back(port_);
      epoll_event event{EPOLLIN, {&user}};
      epoll_ctl(poller_, EPOLL_CTL_ADD, user.link.descriptor(), &event);
    }
    return {};
  }

  Json Run(Workload& workload, const std::string& name, Seconds length) {
    constexpr int kPatienceMillis = 60'000;
    const Timer::time_point start = Timer::now();
    for (User& user : busy_) {
      user.started = Timer::now();
      user.operation = workload.Start(name, user.link);
    }
    std::vector<Seconds> latencies;
    std::array<epoll_event, 256> events;
    for (size_t running = busy_.size(); running > 0;) {
      const int ready = epoll_wait(poller_, events.data(), events.size(), kPatienceMillis);
      if (ready <= 0) throw std::runtime_error("The server has stopped answering");
      for (int i = 0; i < ready; ++i) {
        User& user = *static_cast<User*>(events[i].data.ptr);
        if (!user.link.Receive()) continue;
        if (workload.Continue(user.operation, user.link.TakeAnswer(false), user.link)) continue;
        const Timer::time_point now = Timer::now();
        latencies.emplace_back(now - std::exchange(user.started, now));
        if (now - start < length) {
          user.operation = workload.Start(name, user.link);
        } else {
          --running;
        }
      }
    }
    const Seconds took = Timer::now() - start;
    const auto p99 = latencies.begin() + static_cast<ptrdiff_t>(latencies.size() * 99 / 100);
    std::ranges::nth_element(latencies, p99);
    return {
        {"operations", latencies.size()}, {"seconds", took.count()}, {"p99_seconds", p99->count()}};
  }

  Json Check(Workload& workload, const std::string& name, size_t count) const {
    Link link(port_);
    uint64_t digest = 0;
    for (size_t i = 0; i < count; ++i) {
      Operation operation = workload.Start(name, link);
      for (bool more = true; more;) {
        while (!link.Receive()) continue;
        const ycsb::Answer answer = link.TakeAnswer(/*with_digest=*/true);
        digest = digest * 31 + answer.digest + answer.cells;
        more = workload.Continue(operation, answer, link);
      }
    }
    return std::to_string(digest);
  }

  const uint16_t port_;
  const int poller_;
  std::map<std::string, Workload> tables_;
  std::deque<User> busy_;
  std::deque<User> idle_;
};

}  // namespace
}  // namespace colonnade::ycsb

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  return colonnade::Serve([&] { return colonnade::ycsb::Generator(std::stoi(argv[1])); });
}
