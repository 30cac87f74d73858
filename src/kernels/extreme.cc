#include "kernels/extreme.h"

#include <algorithm>

#include "base/vectorise.h"
#include "scan/selection.h"

namespace colonnade {
namespace {

template <typename T, bool kGreatest>
class Extreme final : public Accumulator {
 public:
  explicit Extreme(Type type) : type_(std::move(type)) {}

  void Resize(size_t groups) override {
    if constexpr (std::is_same_v<T, int64_t>) {
      best_.resize(groups, kGreatest ? INT64_MIN : INT64_MAX);
    } else {
      best_.resize(groups);
    }
    empty_.resize(groups, 1);
  }

  void Add(const GroupedRows& rows, const Operand& operand) override {
    if (rows.size == 0) return;
    if (rows.groups == nullptr && operand.first_of_run) {
      const uint32_t code = BestCode(operand, rows.size);
      Consider({.size = 1}, operand.values, &code);
    } else if (SuitsSifting(rows, operand)) {
      if constexpr (std::is_same_v<T, int64_t>) Sift(rows, operand);
    } else if (rows.groups != nullptr || operand.codes != nullptr || MayImprove(operand.values)) {
      Consider(rows, operand.values, operand.codes);
    }
  }

  void Merge(Accumulator& other, std::span<const uint32_t> from,
             std::span<const uint32_t> to) override {
    Consider({to.size(), to.data()}, static_cast<Extreme&>(other).Values(from), nullptr);
  }

  Vector Finish(const Aggregate& /*aggregate*/, std::span<const uint32_t> groups) override {
    return Values(groups);
  }

  size_t bytes() const override { return best_.capacity() * (sizeof(Held) + 1) + string_bytes_; }

 private:
  static constexpr bool kStrings = std::is_same_v<T, std::string_view>;
  using Held = std::conditional_t<kStrings, std::string, T>;

  static bool Beats(const T& a, const T& b) { return kGreatest ? SqlLess(b, a) : SqlLess(a, b); }

  // Codes of a run order as its values do. The result is NULL's only if every row is NULL.
  static uint32_t BestCode(const Operand& run, size_t rows) {
    const auto size = static_cast<uint32_t>(run.values.size());
    const uint32_t null_code = run.values.IsNull(size - 1) ? size - 1 : size;
    return Vectorised([=, codes = run.codes] {
      uint32_t least = null_code;
      uint32_t end = 0;
      for (size_t i = 0; i < rows; ++i) {
        least = std::min(least, codes[i]);
        end = std::max(end, codes[i] == null_code ? 0 : codes[i] + 1);
      }
      return kGreatest && end > 0 ? end - 1 : least;
    });
  }

  bool SuitsSifting(const GroupedRows& rows, const Operand& operand) const {
    return operand.first_of_run && rows.weights == nullptr && rows.size >= kBatchRows / 8 &&
           SiftsExtremes(type_, best_.size());
  }

  // Compares whole vectors of codes with their groups' best, and considers the few that beat it.
  void Sift(const GroupedRows& rows, const Operand& run) {
    const size_t size = run.values.size();
    const auto values = static_cast<uint32_t>(size - (run.values.IsNull(size - 1) ? 1 : 0));
    const int64_t origin = *run.first_of_run - (kGreatest ? 1 : 0);
    RegisterTable limits;
    for (size_t i = 0; i < best_.size(); ++i) {
      limits.entries[i] =
          static_cast<uint32_t>(std::clamp(best_[i], origin, origin + values) - origin);
    }
    const Selection below = Selection::WhereBelow(run.codes, rows.groups, limits, best_.size());
    Selection better = Selection::Between(0, rows.size);
    if (kGreatest) {
      better.Remove(below);
      better.Intersect(Selection::WhereWithin(run.codes, {{{0, values - 1}}}));
    } else {
      better.Intersect(below);
    }
    const size_t count = better.Count();
    if (count == 0) return;
    CodeBuffer groups;
    CodeBuffer codes;
    better.Compress(rows.groups, groups.data());
    better.Compress(run.codes, codes.data());
    Consider({count, groups.data()}, run.values, codes.data());
  }

  // Counting vectorises where a running extreme does not, and the count is nearly always 0.
  bool MayImprove(const Vector& flat) const {
    if constexpr (std::is_same_v<T, int64_t> || std::is_same_v<T, double>) {
      if (empty_[0] != 0) return true;
      return Vectorised([values = flat.values<T>(), size = flat.size(), best = best_[0]] {
        int64_t others = 0;
        for (size_t i = 0; i < size; ++i)
          others += (kGreatest ? values[i] <= best : values[i] >= best) ? 0 : 1;
        return others > 0;
      });
    }
    return true;
  }

  void Consider(const GroupedRows& rows, const Vector& vector, const uint32_t* codes) {
    if constexpr (std::is_same_v<T, int64_t>) {
      // In small groups many rows improve on the best, so a branch would be mispredicted.
      if (vector.nulls() == nullptr && best_.size() > kBatchRows) {
        rows.ForEach(codes,
                     [values = vector.values<T>(), best = best_.data(), empty = empty_.data()](
                         uint32_t group, uint32_t /*weight*/, size_t place) {
                       best[group] = kGreatest ? std::max(best[group], values[place])
                                               : std::min(best[group], values[place]);
                       empty[group] = 0;
                     });
        return;
      }
    }
    const auto visit = [&, values = vector.values<T>(), nulls = vector.nulls(), best = best_.data(),
                        empty = empty_.data()](uint32_t group, uint32_t /*weight*/, size_t place) {
      // Few rows improve on the best, so this branch is predictable where one on NULL is not.
      const bool wanted = Beats(values[place], best[group]) | empty[group];
      if (!(wanted & !(nulls && nulls[place]))) [[likely]] {
        return;
      }
      if constexpr (kStrings) string_bytes_ += values[place].size() - best[group].size();
      best[group] = values[place];
      empty[group] = 0;
    };
    rows.ForEach(codes, visit);
  }

  Vector Values(std::span<const uint32_t> groups) const {
    VectorBuilder values(type_);
    for (const uint32_t group : groups) {
      empty_[group] != 0 ? values.AppendNull() : values.Append(T(best_[group]));
    }
    return values.Finish();
  }

  Type type_;
  std::vector<Held> best_;
  std::vector<uint8_t> empty_;
  size_t string_bytes_ = 0;
};

}  // namespace

bool SiftsExtremes(const Type& type, size_t groups) {
  return type.physical() == Physical::kInt && groups <= RegisterTable::Capacity();
}

std::unique_ptr<Accumulator> MakeExtremeAccumulator(const Aggregate& aggregate) {
  const Type& type = aggregate.type;
  return WithPhysical(type.physical(), [&]<typename T>(T) -> std::unique_ptr<Accumulator> {
    if (aggregate.name == "max") return std::make_unique<Extreme<T, true>>(type);
    return std::make_unique<Extreme<T, false>>(type);
  });
}

}  // namespace colonnade
