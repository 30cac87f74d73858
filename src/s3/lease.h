#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>
#include <thread>

namespace colonnade::s3 {

// What stands in for a lock. Its holder writes an object under `folder`, and only then looks for
// others, so of two that start together at least one gives way. It writes it again every 10 s. One
// that is 2 minutes old by S3's own clock holds nobody up. Thread-safe.
class Lease {
 public:
  // Throws kConflict, and says that `who` is at work.
  Lease(const std::string& folder, std::string_view who);
  ~Lease();
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;

  // Throws kIo if it ever went 30 s without renewal. So a request that follows has 90 s to arrive.
  void Confirm() const;

 private:
  void RefuseRivals(const std::string& folder, std::string_view who) const;
  void KeepRenewing(const std::stop_token& stop);
  bool IsCurrent() const;
  void Release() const;

  const std::string url_;
  std::atomic<int64_t> renewed_at_;  // When the last write that succeeded in time was begun.
  std::jthread renewer_;
};

}  // namespace colonnade::s3
