#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include "base/error.h"

namespace colonnade {

// Something that all clients draw on. Thread-safe.
class Quota {
 public:
  // One client's part, which is given back when this goes.
  class Share {
   public:
    Share(Quota& quota, uint64_t amount) : quota_(quota) { Add(amount); }
    ~Share() { quota_.used_ -= amount_; }
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;

    // Throws kLimit.
    void Add(uint64_t amount) {
      uint64_t used = quota_.used_;
      do {
        if (amount > quota_.limit_ - used) {
          Fail(ErrorCode::kLimit, "That would pass the server's limit of {} {}",
               fmt::group_digits(quota_.limit_), quota_.what_);
        }
      } while (!quota_.used_.compare_exchange_weak(used, used + amount));
      amount_ += amount;
    }

   private:
    Quota& quota_;
    uint64_t amount_ = 0;
  };

  // `what` ends a refusal, and must outlive this.
  Quota(uint64_t limit, std::string_view what) : limit_(limit), what_(what) {}

 private:
  const uint64_t limit_;
  const std::string_view what_;
  std::atomic<uint64_t> used_ = 0;
};

}  // namespace colonnade
