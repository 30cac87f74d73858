#include "kernels/accumulator.h"

#include <algorithm>
#include <array>
#include <limits>

#include "base/error.h"
#include "base/vectorise.h"
#include "kernels/distinct.h"

namespace colonnade {
namespace {

// Calls `visit(group, weight, place)` for each row, where `place` is that of its value.
template <typename Visit>
void ForEachRow(const GroupedRows& rows, const uint32_t* codes, Visit visit) {
  const auto [size, groups, weights] = rows;
  if (groups != nullptr && weights == nullptr && codes != nullptr) {
    for (size_t i = 0; i < size; ++i) visit(groups[i], 1, codes[i]);
  } else if (groups != nullptr && weights == nullptr) {
    for (size_t i = 0; i < size; ++i) visit(groups[i], 1, i);
  } else {
    for (size_t i = 0; i < size; ++i) {
      visit(groups ? groups[i] : 0, weights ? weights[i] : 1, codes ? codes[i] : i);
    }
  }
}

class Count final : public Accumulator {
 public:
  void Resize(size_t groups) override { counts_.resize(groups); }

  void Add(const GroupedRows& rows, const Operand& values) override {
    ForEachRow(rows, values.codes,
               [counts = counts_.data(), nulls = values.values.nulls()](
                   uint32_t group, uint32_t weight, size_t place) {
                 counts[group] += nulls ? weight * (nulls[place] ^ 1U) : weight;
               });
  }

  void Merge(const Accumulator& other, std::span<const uint32_t> from,
             std::span<const uint32_t> to) override {
    const auto& theirs = static_cast<const Count&>(other).counts_;
    for (size_t i = 0; i < from.size(); ++i) counts_[to[i]] += theirs[from[i]];
  }

  Vector Finish() const override {
    Vector result(TypeId::kBigInt, counts_.size());
    std::ranges::copy(counts_, result.mutable_values<int64_t>());
    return result;
  }

  size_t bytes() const override { return counts_.capacity() * sizeof(int64_t); }

 private:
  std::vector<int64_t> counts_;
};

// An aggregate that holds one value a group, and is NULL for a group that has seen none.
template <typename Held>
class ValueAccumulator : public Accumulator {
 public:
  explicit ValueAccumulator(Type type) : type_(std::move(type)) {}

  void Resize(size_t groups) override {
    held_.resize(groups);
    empty_.resize(groups, 1);
  }

  // Partial results combine as values do.
  void Merge(const Accumulator& other, std::span<const uint32_t> from,
             std::span<const uint32_t> to) override {
    Add({.size = to.size(), .groups = to.data()}, {other.Finish(), from.data()});
  }

  Vector Finish() const override {
    Vector result(type_, held_.size());
    if constexpr (std::is_same_v<Held, std::string>) {
      std::ranges::transform(held_, result.mutable_values<std::string_view>(),
                             [&](const std::string& text) { return result.heap().Add(text); });
    } else {
      std::ranges::copy(held_, result.mutable_values<Held>());
    }
    std::ranges::copy(empty_, result.mutable_nulls());
    return result;
  }

  size_t bytes() const override { return held_.capacity() * (sizeof(Held) + 1) + string_bytes_; }

 protected:
  Type type_;
  std::vector<Held> held_;
  std::vector<uint8_t> empty_;
  size_t string_bytes_ = 0;
};

// Total is double or Int128.
template <typename Total>
class Sum final : public ValueAccumulator<Total> {
 public:
  using ValueAccumulator<Total>::ValueAccumulator;

  void Add(const GroupedRows& rows, const Operand& values) override {
    if (values.values.type().physical() == Physical::kInt) {
      AddValues<int64_t>(rows, values);
    } else {
      AddValues<Total>(rows, values);
    }
  }

 private:
  template <typename T>
  void AddValues(const GroupedRows& rows, const Operand& operand) {
    ForEachRow(rows, operand.codes,
               [totals = this->held_.data(), empty = this->empty_.data(),
                values = operand.values.values<T>(),
                nulls = operand.values.nulls()](uint32_t group, uint32_t weight, size_t place) {
                 if (nulls && nulls[place]) return;
                 empty[group] = 0;
                 if constexpr (std::is_same_v<T, Int128>) {
                   Int128 term;
                   if (__builtin_mul_overflow(values[place], Int128{weight}, &term) ||
                       __builtin_add_overflow(totals[group], term, &totals[group])) {
                     Fail(ErrorCode::kInvalid, "A sum of decimals overflows 38 digits");
                   }
                 } else {
                   totals[group] += static_cast<Total>(values[place]) * weight;
                 }
               });
  }
};

template <typename T>
using HeldAs = std::conditional_t<std::is_same_v<T, std::string_view>, std::string, T>;

template <typename T, bool kGreatest>
class Extreme final : public ValueAccumulator<HeldAs<T>> {
 public:
  using ValueAccumulator<HeldAs<T>>::ValueAccumulator;

  void Add(const GroupedRows& rows, const Operand& operand) override {
    const T* values = operand.values.values<T>();
    const uint8_t* nulls = operand.values.nulls();
    if constexpr (std::is_same_v<T, int64_t>) {
      const bool one_flat_group = rows.size > 0 && !rows.groups && !operand.codes;
      if (one_flat_group && this->empty_[0] == 0) {
        this->held_[0] = Reduce(values, nulls, rows.size, this->held_[0]);
        return;
      }
    }
    ForEachRow(rows, operand.codes,
               [=, this, best = this->held_.data(), empty = this->empty_.data()](
                   uint32_t group, uint32_t /*weight*/, size_t place) {
                 // Few rows improve on the best, so this branch is predictable where one on NULL
                 // would not be.
                 const bool wanted = Beats(values[place], best[group]) | empty[group];
                 if (!(wanted & !(nulls && nulls[place]))) [[likely]] {
                   return;
                 }
                 if constexpr (std::is_same_v<T, std::string_view>) {
                   this->string_bytes_ += values[place].size() - best[group].size();
                 }
                 best[group] = values[place];
                 empty[group] = 0;
               });
  }

 private:
  static bool Beats(const T& a, const T& b) { return kGreatest ? SqlLess(b, a) : SqlLess(a, b); }

  static int64_t Reduce(const int64_t* values, const uint8_t* nulls, size_t size, int64_t start) {
    return Vectorised([=] {
      // Counting is much faster than a running extreme, and the count is nearly always 0.
      int64_t better = 0;
      for (size_t i = 0; i < size; ++i) better += Beats(values[i], start) ? 1 : 0;
      int64_t best = start;
      for (size_t i = 0; better > 0 && i < size; ++i) {
        if (!(nulls && nulls[i]) && Beats(values[i], best)) best = values[i];
      }
      return best;
    });
  }
};

}  // namespace

bool Accumulator::Supports(const Aggregate& aggregate) {
  const std::string& name = aggregate.name;
  return aggregate.args.size() <= 1 &&
         (name == "count" || name == "sum" || name == "min" || name == "max");
}

std::unique_ptr<Accumulator> Accumulator::Make(const Aggregate& aggregate) {
  const Type& type = aggregate.type;
  if (aggregate.name == "min" || aggregate.name == "max") {
    return WithPhysical(type.physical(), [&]<typename T>(T) -> std::unique_ptr<Accumulator> {
      if (aggregate.name == "max") return std::make_unique<Extreme<T, true>>(type);
      return std::make_unique<Extreme<T, false>>(type);
    });
  }
  if (aggregate.distinct) return MakeDistinctAccumulator(aggregate);
  if (aggregate.name == "count") return std::make_unique<Count>();
  if (type.physical() == Physical::kDouble) return std::make_unique<Sum<double>>(type);
  return std::make_unique<Sum<Int128>>(type);
}

}  // namespace colonnade
