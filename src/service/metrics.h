#pragma once

#include <chrono>
#include <string_view>

namespace colonnade {

// A server's counters. Thread-safe.
class Metrics {
 public:
  // The count, failures and times of one kind of request. Recording takes no lock.
  class Requests {
   public:
    virtual ~Requests() = default;

    virtual void Record(std::chrono::nanoseconds took, bool failed) = 0;
  };

  virtual ~Metrics() = default;

  // Takes a lock, so keep the result, which lasts as long as this object. Both names are the
  // server's own, never a client's text.
  virtual Requests& RequestsOf(std::string_view protocol, std::string_view method) = 0;
};

}  // namespace colonnade
