#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "mongo/latches.h"

namespace colonnade::mongo {

// This node's side of one latch: see Latches.
class MongoLatch final : public Latch, public std::enable_shared_from_this<MongoLatch> {
 public:
  MongoLatch(Latches& all, std::string name) : all_(all), name_(std::move(name)) {}

  std::unique_ptr<Hold> Lock(const CancelToken& cancel) override;
  std::unique_ptr<Hold> Share() override;
  uint64_t Tenure() override;

  // Gives up the share, as soon as no thread uses it.
  void Revoke();
  // Takes this node out of the document, where it no longer belongs there.
  bool has_chores() const { return has_chores_; }
  void DoChores();
  bool IsAbsent();

  // The update by which a reader leaves.
  static Bson Leaving(Session session, const Timeline& timeline);

 private:
  class SharedHold;
  class SoleHold;

  void AwaitLocalTurn(const CancelToken& cancel);
  void EnterAsWriter(Session session, const CancelToken& cancel);
  void AwaitReaders(Session session, Bson latch, const CancelToken& cancel);
  void Unlock(Session session);
  // These two require asking_.
  bool TryToJoin(Session session);
  void Leave();
  void StartTenure(Session session);  // Requires mutex_.
  void EndUse();
  void FreeIfWriterIsDead() const;
  Bson Read() const;

  Latches& all_;
  const std::string name_;
  // Held while the document is changed, so that what follows tells its state. Taken first.
  std::mutex asking_;
  std::chrono::steady_clock::time_point next_try_;  // Guarded by asking_.

  // These are written under mutex_.
  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<uint64_t> tenure_ = 0;  // 0 unless new threads may use the share.
  std::atomic<Session> tenant_ = 0;
  std::atomic<bool> has_chores_ = false;
  uint64_t tenures_ = 0;
  size_t users_ = 0;
  bool locked_ = false;  // Or wanted, by a thread of this node.
  bool is_ever_shared_ = false;
};

}  // namespace colonnade::mongo
