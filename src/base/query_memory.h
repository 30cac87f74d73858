#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace colonnade {

// Divides the memory for queries among those that are open. Nobody waits, so a result that is left
// unread blocks nothing: a query that outgrows its lease goes to DuckDB, which spills. Thread-safe.
class QueryMemory {
 public:
  class Lease {
   public:
    explicit Lease(QueryMemory& memory) : memory_(memory) {
      int64_t free = memory.free_;
      do {
        bytes_ = std::max(free / 2, memory.least_);
      } while (!memory.free_.compare_exchange_weak(free, free - bytes_));
    }
    ~Lease() { memory_.free_ += bytes_; }
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;

    size_t bytes() const { return bytes_; }

   private:
    QueryMemory& memory_;
    int64_t bytes_ = 0;
  };

  // A lease is half of what is free, and at least `least`.
  QueryMemory(size_t bytes, size_t least)
      : free_(static_cast<int64_t>(bytes)), least_(static_cast<int64_t>(std::min(least, bytes))) {}

 private:
  std::atomic<int64_t> free_;
  const int64_t least_;
};

}  // namespace colonnade
