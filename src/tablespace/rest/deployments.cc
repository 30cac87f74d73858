#include "tablespace/rest/deployments.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <future>
#include <map>
#include <optional>

#include "base/clock.h"
#include "base/error.h"

namespace colonnade::tablespace {
namespace {

using State = DeployStatus::State;

constexpr ptrdiff_t kMaxOngoingDeploys = 64;
// Of those that finished, and again of those that failed. More than are shown, since a user may see
// only some.
constexpr size_t kRememberedDeploys = 100;
constexpr std::chrono::milliseconds kWaitPeriod(100);

bool MaySee(const Access& access, const DeployStatus& status) {
  return std::ranges::all_of(status.tablespaces, [&](const std::string& name) {
    return access.Allows(Right::kRead, name);
  });
}

}  // namespace

struct Deployments::Job {
  bool is_ongoing() const { return status.state == State::kOngoing; }

  DeployStatus status;     // Its state and messages are guarded by mutex_.
  bool switching = false;  // Guarded by mutex_.
  CancelToken cancel;
  // These two are the thread's.
  std::optional<Deployment> deployment;
  std::unique_ptr<Activity::Statement> listed;
  std::jthread thread;
};

Deployments::~Deployments() {
  for (const auto& job : jobs_) job->cancel.Cancel();
  for (const auto& job : jobs_) job->thread.join();
}

DeployStatus Deployments::Start(std::vector<DeployRequest> requests, std::vector<std::string> uris,
                                const Access& access, const net::Connection* client) {
  const auto job = std::make_shared<Job>();
  DeployStatus& status = job->status;
  status.started_millis = SystemNanos() / 1'000'000;
  status.uris = std::move(uris);
  for (const DeployRequest& request : requests) status.tablespaces.push_back(request.tablespace);

  std::unique_lock starting(start_mutex_);
  status.version = job->deployment.emplace(tablespaces_, std::move(requests), access).number();
  job->listed = service_.activity().Begin(
      "tablespace", access, fmt::format("deploy {}", fmt::join(status.tablespaces, ", ")),
      [&cancel = job->cancel] { cancel.Cancel(); });
  job->listed->ShowRunningSince(std::chrono::steady_clock::now());
  std::unique_lock lock(mutex_);
  if (std::ranges::count_if(jobs_, &Job::is_ongoing) >= kMaxOngoingDeploys) {
    Fail(ErrorCode::kLimit, "{} deploys are ongoing. Wait for one to end", kMaxOngoingDeploys);
  }
  Forget();
  job->thread = std::jthread([this, &job = *job] { Run(job); });
  jobs_.push_front(job);
  starting.unlock();

  while (client != nullptr && job->is_ongoing()) {
    ended_.wait_for(lock, kWaitPeriod);
    if (client->PeerHasLeft()) job->cancel.Cancel();
  }
  return status;
}

void Deployments::Run(Job& job) {
  const auto report = [&](std::string message) {
    const std::scoped_lock lock(mutex_);
    job.status.messages.push_back(std::move(message));
  };
  State state = State::kFinished;
  std::string outcome = fmt::format("Version {} is being served", job.status.version);
  try {
    auto staging =
        std::async(std::launch::async, [&] { job.deployment->Stage(job.cancel, report); });
    if (staging.wait_for(time_limit_) == std::future_status::timeout) {
      job.cancel.Cancel();
      Fail(ErrorCode::kLimit, "The deploy passed its limit of {} seconds", time_limit_.count());
    }
    staging.get();
    AwaitTurn(job);
    job.deployment->Commit();
  } catch (const std::exception& error) {
    state = State::kFailed;
    outcome = error.what();
  }
  job.deployment.reset();
  job.listed.reset();
  const bool failed = state == State::kFailed;
  service_.log().Write(failed ? Log::Level::kWarning : Log::Level::kInfo,
                       failed ? "deploy_failed" : "deployed",
                       {{"version", fmt::to_string(job.status.version)},
                        {"tablespaces", fmt::to_string(fmt::join(job.status.tablespaces, ", "))},
                        {"message", outcome}});
  const std::scoped_lock lock(mutex_);
  job.status.messages.push_back(std::move(outcome));
  job.status.state = state;
  ended_.notify_all();
}

void Deployments::AwaitTurn(Job& job) {
  const auto precedes = [&names = job.status.tablespaces, &job](const auto& other) {
    return other->is_ongoing() && other->status.version < job.status.version &&
           std::ranges::find_first_of(names, other->status.tablespaces) != names.end();
  };
  std::unique_lock lock(mutex_);
  while (!job.cancel.cancelled() && std::ranges::any_of(jobs_, precedes)) {
    ended_.wait_for(lock, kWaitPeriod);
  }
  job.cancel.ThrowIfCancelled();
  job.switching = true;
}

void Deployments::Forget() {
  std::map<State, size_t> seen;
  jobs_.remove_if([&](const std::shared_ptr<Job>& job) {
    return !job->is_ongoing() && ++seen[job->status.state] > kRememberedDeploys;
  });
}

void Deployments::Cancel(VersionNumber version, const Access& access) {
  const std::scoped_lock lock(mutex_);
  for (const auto& job : jobs_) {
    if (job->status.version != version || !job->is_ongoing() || job->switching) continue;
    if (!MaySee(access, job->status)) break;
    for (const std::string& name : job->status.tablespaces) access.Require(Right::kAdmin, name);
    job->cancel.Cancel();
    return;
  }
  Fail(ErrorCode::kNotFound, "No deploy of version {} is ongoing", version);
}

std::vector<DeployStatus> Deployments::List(const Access& access) const {
  std::vector<DeployStatus> statuses;
  const std::scoped_lock lock(mutex_);
  for (const auto& job : jobs_) {
    if (MaySee(access, job->status)) statuses.push_back(job->status);
  }
  return statuses;
}

}  // namespace colonnade::tablespace
