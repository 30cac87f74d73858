#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "service/service.h"
#include "tablespace/versions/deployment.h"

namespace colonnade::tablespace {

struct DeployStatus {
  enum class State : uint8_t { kOngoing, kFinished, kFailed };

  VersionNumber version = 0;
  int64_t started_millis = 0;
  std::vector<std::string> tablespaces;
  std::vector<std::string> uris;
  State state = State::kOngoing;
  std::vector<std::string> messages;  // If it failed, the last says why.
};

// A server's deploys, each on a thread of its own. They copy side by side, and those that share a
// tablespace switch in the order in which they began. Thread-safe.
class Deployments {
 public:
  Deployments(Service& service, Tablespaces& tablespaces, std::chrono::seconds time_limit)
      : service_(service), tablespaces_(tablespaces), time_limit_(time_limit) {}
  // Cancels those that are ongoing.
  ~Deployments();

  // `uris` are the sources as the client wrote them. Throws as Deployment's constructor does, or
  // kLimit. If there is a `client`, it waits for the end, and cancels the deploy if that leaves.
  DeployStatus Start(std::vector<DeployRequest> requests, std::vector<std::string> uris,
                     const Access& access, const net::Connection* client);

  // Throws kNotFound unless it is ongoing and has not begun to switch.
  void Cancel(VersionNumber version, const Access& access);

  // The recent ones whose tablespaces `access` may all read, newest first.
  std::vector<DeployStatus> List(const Access& access) const;

 private:
  struct Job;

  void Run(Job& job);
  // Waits until no earlier deploy could undo this one's switch.
  void AwaitTurn(Job& job);
  void Forget();

  Service& service_;
  Tablespaces& tablespaces_;
  const std::chrono::seconds time_limit_;

  std::mutex start_mutex_;  // Keeps jobs_ in the order of their versions. Taken before mutex_.
  mutable std::mutex mutex_;
  std::condition_variable ended_;
  std::list<std::shared_ptr<Job>> jobs_;  // Newest first. Guarded by mutex_.
};

}  // namespace colonnade::tablespace
