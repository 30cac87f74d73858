#include "service/activity.h"

#include <absl/cleanup/cleanup.h>

#include "base/error.h"

namespace colonnade {
namespace {

constexpr std::string_view kWaiting = "waiting";
constexpr std::string_view kRunning = "running";
constexpr std::string_view kPaused = "paused";

constexpr size_t kMaxListedTextBytes = 1000;
constexpr std::chrono::milliseconds kTimeAtNormalPriority(2);
constexpr std::chrono::seconds kSlowStatement(1);

bool MayOversee(const Access& access, const Activity::Summary& statement) {
  return access.user == statement.user || access.Allows(Right::kAdmin, kAllDatabases);
}

}  // namespace

Activity::Statement::Statement(Activity& activity, Summary summary, std::function<void()> cancel)
    : activity_(activity), summary_(std::move(summary)), cancel_(std::move(cancel)) {
  const std::scoped_lock lock(activity_.mutex_);
  killed_ = activity_.closed_;
  activity_.statements_.emplace(id(), this);
}

Activity::Statement::~Statement() {
  {
    const std::scoped_lock lock(activity_.mutex_);
    activity_.statements_.erase(id());
  }
  const Log::Level level =
      worked_ >= kSlowStatement || killed_ ? Log::Level::kInfo : Log::Level::kDebug;
  activity_.log_.Write(
      level, killed_ ? "statement_cancelled" : "statement",
      {{"id", fmt::to_string(id())},
       {"protocol", summary_.protocol},
       {"user", summary_.user},
       {"seconds", fmt::format("{:.3f}", std::chrono::duration<double>(worked_).count())},
       {"text", summary_.text}});
}

void Activity::Statement::Kill() {
  killed_ = true;
  cancel_();
}

void Activity::Statement::Run(const std::function<void()>& work, const net::Connection* client,
                              const std::function<void()>& tick) {
  // Cancelling is repeated, since work that had not yet started may have missed it.
  const std::function<void()> watch = [&] {
    if (killed_ || (client != nullptr && client->PeerHasLeft())) Kill();
  };
  AwaitTurn(watch);
  const auto start = std::chrono::steady_clock::now();
  const absl::Cleanup end = [&] {
    worked_ += std::chrono::steady_clock::now() - start;
    EndTurn();
  };
  const std::function<void()> watch_and_tick = [&] {
    watch();
    if (tick) tick();
  };
  activity_.workers_.Run({work, kTimeAtNormalPriority - worked_, watch_and_tick});
}

void Activity::Statement::ShowRunningSince(std::chrono::steady_clock::time_point began) {
  const std::scoped_lock lock(activity_.mutex_);
  summary_.state = kRunning;
  summary_.began = began;
  if (killed_) cancel_();
}

void Activity::Statement::AwaitTurn(const std::function<void()>& watch) {
  constexpr std::chrono::milliseconds kWatchPeriod(100);
  std::unique_lock lock(activity_.mutex_);
  if (!killed_ && activity_.free_turns_ > 0) {
    --activity_.free_turns_;
    summary_.state = kRunning;
    return;
  }
  summary_.state = kWaiting;
  const auto place = activity_.queue_.insert(activity_.queue_.end(), this);
  while (!killed_) {
    if (turn_given_.wait_for(lock, kWatchPeriod, [&] { return summary_.state == kRunning; }))
      return;
    watch();
  }
  activity_.queue_.erase(place);
  summary_.state = kPaused;
  Fail(ErrorCode::kCancelled, "Cancelled");
}

void Activity::Statement::EndTurn() {
  const std::scoped_lock lock(activity_.mutex_);
  summary_.state = kPaused;
  activity_.PassTurnOn();
}

void Activity::Statement::WaitForClient(const std::function<void()>& wait) {
  EndTurn();
  // It may hold locks that others need, so it does not queue again.
  const absl::Cleanup resume = [this] {
    const std::scoped_lock lock(activity_.mutex_);
    summary_.state = kRunning;
    --activity_.free_turns_;
  };
  wait();
}

void Activity::PassTurnOn() {
  if (queue_.empty() || free_turns_ < 0) {
    ++free_turns_;
    return;
  }
  Statement& next = *queue_.front();
  queue_.pop_front();
  next.summary_.state = kRunning;
  next.turn_given_.notify_one();
}

std::unique_ptr<Activity::Statement> Activity::Begin(std::string_view protocol,
                                                     const Access& access, std::string_view text,
                                                     std::function<void()> cancel) {
  return std::make_unique<Statement>(*this,
                                     Summary{++last_id_, std::string(protocol), access.user,
                                             std::string(text.substr(0, kMaxListedTextBytes)),
                                             kWaiting, std::chrono::steady_clock::now()},
                                     std::move(cancel));
}

std::vector<Activity::Summary> Activity::List(const Access& access) const {
  const std::scoped_lock lock(mutex_);
  std::vector<Summary> summaries;
  for (const auto& [id, statement] : statements_) {
    // A killed one that is paused only waits to tell its client.
    if (statement->killed_ && statement->summary_.state == kPaused) continue;
    if (MayOversee(access, statement->summary_)) summaries.push_back(statement->summary_);
  }
  return summaries;
}

void Activity::Kill(uint64_t id, const Access& access) {
  const std::scoped_lock lock(mutex_);
  const auto found = statements_.find(id);
  if (found == statements_.end() || !MayOversee(access, found->second->summary_)) {
    Fail(ErrorCode::kNotFound, "No query {} is running", id);
  }
  found->second->Kill();
}

void Activity::Close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  for (const auto& [id, statement] : statements_) statement->Kill();
}

}  // namespace colonnade
