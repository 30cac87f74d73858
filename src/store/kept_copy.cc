#include "store/kept_copy.h"

#include <chrono>
#include <thread>
#include <utility>

#include "base/coding.h"

namespace colonnade {
namespace {

constexpr std::chrono::microseconds kCommitPoll(100);

std::string EncodeStamp(int64_t stamp) {
  std::string bytes;
  AppendRaw(bytes, stamp);
  return bytes;
}

}  // namespace

KeptCopy::Turn::Turn(KeptCopy& copy, const CancelToken& cancel) : copy_(copy) {
  if (!copy.is_shared()) return;
  hold_ = copy.latch_->Lock(cancel);
  const int64_t stored = copy.StampAt(nullptr);
  const std::scoped_lock lock(copy.mutex_);
  copy.ReloadUnless(stored);
  copy.turn_ = this;
}

KeptCopy::Turn::~Turn() {
  if (!hold_) return;
  const std::scoped_lock lock(copy_.mutex_);
  copy_.turn_ = nullptr;
  copy_.pending_ = kNoStamp;
}

void KeptCopy::Turn::Confirm() const {
  if (hold_) hold_->Confirm();
}

KeptCopy::KeptCopy(Store& store, SpaceId space, std::string stamp_key, Reload reload)
    : store_(store),
      space_(space),
      stamp_key_(std::move(stamp_key)),
      reload_(std::move(reload)),
      latch_(store.peers() ? store.peers()->LatchOf(latch_name()) : nullptr) {}

std::string KeptCopy::latch_name() const { return fmt::format("{} {}", space_, stamp_key_); }

void KeptCopy::Load() { is_shared() ? Refresh() : reload_(nullptr); }

bool KeptCopy::IsHeld() const {
  const uint64_t tenure = latch_->Tenure();
  return tenure != 0 && tenure == current_in_;
}

std::unique_ptr<Latch::Hold> KeptCopy::Share() {
  if (!is_shared()) return nullptr;
  std::unique_ptr<Latch::Hold> hold = latch_->Share();
  Refresh();
  return hold;
}

void KeptCopy::Compare() {
  const uint64_t tenure = latch_->Tenure();
  const int64_t stored = StampAt(nullptr);
  // This node has just committed that, and other nodes may show it already.
  while (stored == pending_ && stored != stamp_) std::this_thread::sleep_for(kCommitPoll);
  const std::scoped_lock lock(mutex_);
  if (turn_ == nullptr) {
    ReloadUnless(stored);
    current_in_ = tenure;
  } else if (stored != stamp_) {
    turn_->Confirm();
  }
}

void KeptCopy::ReloadUnless(int64_t stored) {
  if (stored == stamp_) return;
  const std::shared_ptr<const Snapshot> now = store_.TakeSnapshot();
  const int64_t stamp = StampAt(now.get());
  if (stamp == stamp_) return;
  reload_(now.get());
  stamp_ = stamp;
}

int64_t KeptCopy::Stamp(WriteBatch& batch) {
  if (!is_shared()) return 0;
  // In case the lease runs out before the batch is written.
  batch.Expect(space_, stamp_key_, stamp_ == 0 ? std::nullopt : std::optional(EncodeStamp(stamp_)));
  pending_ = store_.NewId();
  batch.Put(space_, stamp_key_, EncodeStamp(pending_));
  return pending_;
}

int64_t KeptCopy::StampAt(const Snapshot* at) const {
  const std::optional<std::string> bytes = store_.Get(space_, stamp_key_, at);
  return bytes ? ByteReader(*bytes).Raw<int64_t>() : 0;
}

}  // namespace colonnade
