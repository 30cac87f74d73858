#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "store/peers.h"
#include "store/store.h"

namespace colonnade {

// Keeps current a process's copy of some entries that its peers may change. Each change also writes
// a stamp, of 8 bytes. While the node has its share of the latch, the copy is current without
// asking. Otherwise the stamp is read each time, so readers never wait for a change. Thread-safe.
//
// If the store has no peers, only Load does anything.
class KeptCopy {
 public:
  // Reads the copy anew. Calls do not overlap each other, or a Turn.
  using Reload = std::function<void(const Snapshot* at)>;

  // The right to change the entries. The copy is current when it begins.
  class Turn {
   public:
    Turn(KeptCopy& copy, const CancelToken& cancel);
    ~Turn();
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;

    // As in Latch::Hold.
    void Confirm() const;

   private:
    KeptCopy& copy_;
    std::unique_ptr<Latch::Hold> hold_;
  };

  KeptCopy(Store& store, SpaceId space, std::string stamp_key, Reload reload);

  bool is_shared() const { return latch_ != nullptr; }

  std::string latch_name() const;

  // The first reading.
  void Load();
  // Afterwards the copy has every change that was committed before the call.
  void Refresh() {
    if (is_shared() && !IsHeld()) [[unlikely]] {
      Compare();
    }
  }
  // Whether the copy is current, and can change only after this node has been told.
  bool IsHeld() const;
  // Refreshes the copy, and keeps it from changing.
  std::unique_ptr<Latch::Hold> Share();

  // These need the turn. The first adds to the batch that makes a change, and returns the stamp.
  // Call the second as soon as the copy has that change.
  int64_t Stamp(WriteBatch& batch);
  void Committed() {
    if (pending_ != kNoStamp) stamp_ = pending_.load();
  }

  // 0 if there is none.
  int64_t StampAt(const Snapshot* at) const;

 private:
  static constexpr int64_t kNoStamp = -1;

  void Compare();
  void ReloadUnless(int64_t stored);  // Requires mutex_.

  Store& store_;
  const SpaceId space_;
  const std::string stamp_key_;
  const Reload reload_;
  const std::shared_ptr<Latch> latch_;
  std::atomic<uint64_t> current_in_ = 0;  // A tenure.
  std::atomic<int64_t> stamp_ = kNoStamp;
  std::atomic<int64_t> pending_ = kNoStamp;
  std::mutex mutex_;
  const Turn* turn_ = nullptr;  // Guarded by mutex_.
};

}  // namespace colonnade
