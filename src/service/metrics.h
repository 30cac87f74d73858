#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace colonnade {

// A server's counters. Thread-safe.
class Metrics {
 public:
  // The count, failures and times of one kind of request. Recording takes no lock.
  class Requests {
   public:
    void Record(std::chrono::nanoseconds took, bool failed);

   private:
    friend class Metrics;

    // Each bucket's bound is four times the last, from 25 µs to 105 s. One more holds the rest.
    static constexpr size_t kBounds = 12;
    static constexpr int64_t BoundNanos(size_t bucket) { return int64_t{25'000} << (2 * bucket); }

    std::string protocol_;
    std::array<std::atomic<uint64_t>, kBounds + 1> buckets_{};
    std::atomic<uint64_t> nanos_ = 0;
    std::atomic<uint64_t> failures_ = 0;
  };

  struct Totals {
    uint64_t count = 0;
    uint64_t failures = 0;
    double seconds = 0;
    // One for each of BucketBounds, and one for the slower ones. They are not cumulative.
    std::vector<uint64_t> buckets = std::vector<uint64_t>(Requests::kBounds + 1);
  };

  // In seconds.
  static std::vector<double> BucketBounds();

  // Takes a lock, so keep the result, which lasts as long as this object. Both names are the
  // server's own, never a client's text.
  Requests& RequestsOf(std::string_view protocol, std::string_view method);

  // Adds `colonnade_NAME`. `read` is called on any thread, for as long as the server serves. A name
  // that ends in `_total` is a counter.
  void AddGauge(std::string_view name, std::string_view help, std::function<double()> read);

  // The gauge must exist.
  double ReadGauge(std::string_view name) const;
  std::map<std::string, Totals> TotalsByProtocol() const;

  // In Prometheus's text format.
  std::string Text() const;

 private:
  struct Gauge {
    std::string name;
    std::string help;
    std::function<double()> read;
  };

  mutable std::mutex mutex_;
  std::map<std::string, Requests> requests_;  // By their labels. Guarded by mutex_.
  std::vector<Gauge> gauges_;                 // Guarded by mutex_.
};

}  // namespace colonnade
