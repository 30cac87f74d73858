#include "kernels/spread.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/buffer.h"

namespace colonnade {
namespace {

// Keeps deviations from a running mean, since a sum of squares would cancel.
class Variance final : public Accumulator {
 public:
  void Resize(size_t groups) override { groups_.resize(groups); }

  void Add(const GroupedRows& rows, const Operand& operand) override {
    const auto add = [groups = groups_.data(), values = operand.values.values<double>(),
                      nulls = operand.values.nulls()](uint32_t group, uint32_t weight,
                                                      size_t place) {
      if (nulls == nullptr || nulls[place] == 0)
        groups[group].Add({1.0 * weight, values[place], 0});
    };
    rows.ForEach(operand.codes, add);
  }

  void Merge(Accumulator& other, std::span<const uint32_t> from,
             std::span<const uint32_t> to) override {
    const std::vector<Moments>& theirs = static_cast<const Variance&>(other).groups_;
    for (size_t i = 0; i < from.size(); ++i) {
      if (theirs[from[i]].count > 0) groups_[to[i]].Add(theirs[from[i]]);
    }
  }

  Vector Finish(const Aggregate& aggregate, std::span<const uint32_t> groups) override {
    Vector result(aggregate.type, groups.size());
    for (size_t i = 0; i < groups.size(); ++i) {
      const Moments& moments = groups_[groups[i]];
      result.mutable_values<double>()[i] = moments.squares / moments.count;
      if (moments.count == 0) result.mutable_nulls()[i] = 1;
    }
    return result;
  }

  size_t bytes() const override { return groups_.capacity() * sizeof(Moments); }

 private:
  struct Moments {
    void Add(const Moments& other) {
      const double gap = other.mean - mean;
      const double share = other.count / (count + other.count);
      squares += other.squares + count * share * gap * gap;
      mean += gap * share;
      count += other.count;
    }

    double count = 0;
    double mean = 0;
    double squares = 0;  // Of the distances from the mean.
  };

  std::vector<Moments> groups_;
};

// Logs values as they come, and sorts them by group at the end.
class Quantiles final : public Accumulator {
 public:
  void Resize(size_t groups) override { groups_ = groups; }

  void Add(const GroupedRows& rows, const Operand& operand) override {
    const auto add = [this, values = operand.values.values<double>(),
                      nulls = operand.values.nulls()](uint32_t group, uint32_t weight,
                                                      size_t place) {
      if (nulls != nullptr && nulls[place] != 0) return;
      for (uint32_t i = 0; i < weight; ++i) {
        if (logs_.empty() || logs_.back().size == logs_.back().capacity) AddLog();
        Log& log = logs_.back();
        log.groups[log.size] = group;
        log.values[log.size++] = values[place];
      }
    };
    rows.ForEach(operand.codes, add);
  }

  void Merge(Accumulator& other, std::span<const uint32_t> from,
             std::span<const uint32_t> to) override {
    auto& theirs = static_cast<Quantiles&>(other);
    std::vector<uint32_t> our_group(theirs.groups_, kLeftOut);
    for (size_t i = 0; i < from.size(); ++i) our_group[from[i]] = to[i];
    for (Log& log : theirs.logs_) {
      for (size_t i = 0; i < log.size; ++i) log.groups[i] = our_group[log.groups[i]];
      logs_.push_back(std::move(log));
    }
    capacity_ += theirs.capacity_;
  }

  void Seal(const Aggregate& /*aggregate*/) override {
    ends_.assign(groups_ + 1, 0);
    ForEachLogged([&](uint32_t group, double /*value*/) { ++ends_[group]; });
    std::exclusive_scan(ends_.begin(), ends_.end(), ends_.begin(), size_t{0});
    by_group_ = Buffer<double>(ends_.back() + 1);
    ForEachLogged([&](uint32_t group, double value) { by_group_[ends_[group]++] = value; });
    logs_.clear();
  }

  Vector Finish(const Aggregate& aggregate, std::span<const uint32_t> groups) override {
    const double fraction = std::get<double>(aggregate.args[1]->constant);
    Vector result(aggregate.type, groups.size());
    for (size_t i = 0; i < groups.size(); ++i) {
      const std::span values(&by_group_[groups[i] == 0 ? 0 : ends_[groups[i] - 1]],
                             &by_group_[ends_[groups[i]]]);
      result.mutable_values<double>()[i] = values.empty() ? 0 : Select(values, fraction);
      if (values.empty()) result.mutable_nulls()[i] = 1;
    }
    return result;
  }

  // Sorting holds each value twice.
  size_t bytes() const override { return capacity_ * (sizeof(uint32_t) + 2 * sizeof(double)); }

 private:
  static constexpr uint32_t kLeftOut = UINT32_MAX;

  struct Log {
    Buffer<uint32_t> groups;
    Buffer<double> values;
    size_t capacity;
    size_t size = 0;
  };

  void AddLog() {
    constexpr size_t kLongestLog = size_t{1} << 22;
    const size_t capacity = std::clamp(capacity_, kBatchRows, kLongestLog);
    logs_.push_back({Buffer<uint32_t>(capacity), Buffer<double>(capacity), capacity});
    capacity_ += capacity;
  }

  template <typename Visit>
  void ForEachLogged(const Visit& visit) const {
    for (const Log& log : logs_) {
      for (size_t i = 0; i < log.size; ++i) {
        if (log.groups[i] != kLeftOut) visit(log.groups[i], log.values[i]);
      }
    }
  }

  static double Select(std::span<double> values, double fraction) {
    const double rank = static_cast<double>(values.size() - 1) * fraction;
    const auto below = values.begin() + static_cast<ptrdiff_t>(rank);
    // With the NaNs at the end, the rest can be compared plainly.
    const auto nans = std::partition(values.begin(), values.end(), [](double x) { return x == x; });
    if (below < nans) std::nth_element(values.begin(), below, nans);
    const double weight = rank - std::floor(rank);
    if (weight == 0) return *below;
    const double above = below + 1 < nans ? *std::min_element(below + 1, nans) : below[1];
    return *below * (1 - weight) + above * weight;
  }

  size_t groups_ = 0;
  std::vector<Log> logs_;
  size_t capacity_ = 0;  // Of all the logs.
  Buffer<double> by_group_;
  std::vector<size_t> ends_;  // Of each group's values there.
};

}  // namespace

std::unique_ptr<Accumulator> MakeVarianceAccumulator() { return std::make_unique<Variance>(); }
std::unique_ptr<Accumulator> MakeQuantileAccumulator() { return std::make_unique<Quantiles>(); }

}  // namespace colonnade
