#include "service/metrics.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

namespace colonnade {
namespace {

constexpr double kNanosPerSecond = 1e9;

std::string MetricHeading(std::string_view name, std::string_view type, std::string_view help) {
  return fmt::format("# HELP colonnade_{0} {1}\n# TYPE colonnade_{0} {2}\n", name, help, type);
}

}  // namespace

void Metrics::Requests::Record(std::chrono::nanoseconds took, bool failed) {
  size_t bucket = 0;
  while (bucket < kBounds && took.count() > BoundNanos(bucket)) ++bucket;
  buckets_[bucket].fetch_add(1, std::memory_order_relaxed);
  nanos_.fetch_add(took.count(), std::memory_order_relaxed);
  if (failed) failures_.fetch_add(1, std::memory_order_relaxed);
}

Metrics::Requests& Metrics::RequestsOf(std::string_view protocol, std::string_view method) {
  const std::scoped_lock lock(mutex_);
  Requests& requests = requests_[fmt::format(R"(protocol="{}",method="{}")", protocol, method)];
  requests.protocol_ = protocol;
  return requests;
}

void Metrics::AddGauge(std::string_view name, std::string_view help, std::function<double()> read) {
  const std::scoped_lock lock(mutex_);
  gauges_.push_back({std::string(name), std::string(help), std::move(read)});
}

std::vector<double> Metrics::BucketBounds() {
  std::vector<double> bounds;
  for (size_t bucket = 0; bucket < Requests::kBounds; ++bucket) {
    bounds.push_back(Requests::BoundNanos(bucket) / kNanosPerSecond);
  }
  return bounds;
}

double Metrics::ReadGauge(std::string_view name) const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::find(gauges_, name, &Gauge::name)->read();
}

std::map<std::string, Metrics::Totals> Metrics::TotalsByProtocol() const {
  const std::scoped_lock lock(mutex_);
  std::map<std::string, Totals> by_protocol;
  for (const auto& [labels, requests] : requests_) {
    Totals& totals = by_protocol[requests.protocol_];
    totals.failures += requests.failures_;
    totals.seconds += requests.nanos_ / kNanosPerSecond;
    for (size_t bucket = 0; bucket <= Requests::kBounds; ++bucket) {
      const uint64_t count = requests.buckets_[bucket];
      totals.buckets[bucket] += count;
      totals.count += count;
    }
  }
  return by_protocol;
}

std::string Metrics::Text() const {
  const std::scoped_lock lock(mutex_);
  std::string times = MetricHeading("request_seconds", "histogram", "How long requests took.");
  std::string failures = MetricHeading("request_failures_total", "counter", "Failed requests.");
  for (const auto& [labels, requests] : requests_) {
    std::string lines;
    uint64_t count = 0;
    for (size_t bucket = 0; bucket <= Requests::kBounds; ++bucket) {
      count += requests.buckets_[bucket];
      const std::string bound = bucket < Requests::kBounds
                                    ? fmt::to_string(Requests::BoundNanos(bucket) / kNanosPerSecond)
                                    : "+Inf";
      lines += fmt::format("colonnade_request_seconds_bucket{{{},le=\"{}\"}} {}\n", labels, bound,
                           count);
    }
    if (count == 0) continue;
    times += fmt::format(
        "{0}colonnade_request_seconds_sum{{{1}}} {2}\ncolonnade_request_seconds_count{{{1}}} {3}\n",
        lines, labels, requests.nanos_ / kNanosPerSecond, count);
    failures += fmt::format("colonnade_request_failures_total{{{}}} {}\n", labels,
                            requests.failures_.load());
  }
  std::string text;
  for (const auto& [name, help, read] : gauges_) {
    text += MetricHeading(name, name.ends_with("_total") ? "counter" : "gauge", help);
    text += fmt::format("colonnade_{} {}\n", name, read());
  }
  return text + times + failures;
}

}  // namespace colonnade
