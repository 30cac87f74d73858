#include "kernels/window_functions.h"

#include <algorithm>
#include <functional>

namespace colonnade {
namespace {

// For each sorted row, the run of rows that have its values of some keys.
struct Runs {
  explicit Runs(std::span<const uint8_t> starts) : begin(starts.size()), end(starts.size()) {
    const auto rows = static_cast<uint32_t>(starts.size());
    for (uint32_t row = 0, first = 0; row < rows; ++row)
      begin[row] = first = starts[row] != 0 ? row : first;
    for (uint32_t row = rows, next = rows; row-- > 0; next = starts[row] != 0 ? row : next)
      end[row] = next;
  }

  std::vector<uint32_t> begin;
  std::vector<uint32_t> end;
};

// Sets the flag of each row that differs from the one before in a key.
std::span<const uint8_t> MarkChanges(const Batch& rows, std::span<const SortKey> keys,
                                     std::span<uint8_t> starts) {
  for (const SortKey& key : keys) {
    const Vector& column = rows.columns[key.column];
    WithPhysical(column.type().physical(), [&]<typename T>(T) {
      const T* values = column.values<T>();
      const uint8_t* nulls = column.nulls();
      for (size_t row = 1; row < starts.size(); ++row) {
        const T& a = values[row - 1];
        const T& b = values[row];
        bool differ = a != b;
        if constexpr (std::is_same_v<T, double>) differ = SqlLess(a, b) || SqlLess(b, a);
        if (nulls != nullptr && (nulls[row - 1] | nulls[row]) != 0)
          differ = nulls[row - 1] != nulls[row];
        starts[row] |= differ ? 1 : 0;
      }
    });
  }
  return starts;
}

class SortedPartitions {
 public:
  SortedPartitions(const Batch& rows, std::span<const SortKey> keys, size_t partition_keys)
      : rows_(rows),
        starts_(rows.rows),
        partitions_(MarkChanges(rows, keys.first(partition_keys), starts_)),
        peers_(MarkChanges(rows, keys.subspan(partition_keys), starts_)) {}

  Vector Compute(const FramedCall& call) const {
    const Aggregate& function = call.function;
    const std::string& name = function.name;
    if (name.ends_with("rank") || name == "row_number") return Ranks(function);
    const Vector values =
        function.args.empty() ? Vector() : Evaluate(*function.args.front(), rows_);
    if (name == "lag" || name == "lead") return Neighbours(function, values);
    if (!call.start && (name == "sum" || name == "count")) return RunningTotals(call, values);
    const Runs frames = FramesOf(call);
    if (name == "count") return Counts(values, frames);
    if (name == "first_value" || name == "last_value") {
      return Picked(values, frames, [&, first = name == "first_value"](size_t row) {
        return first ? frames.begin[row] : frames.end[row] - 1;
      });
    }
    if (name != "sum") return Extremes(values, frames, name == "max");
    Vector sums = ExactSums(values, frames, function.type);
    const Vector counts = Counts(values, frames);
    std::transform(counts.values<int64_t>(), counts.values<int64_t>() + size(),
                   sums.mutable_nulls(), std::logical_not());
    return sums;
  }

 private:
  size_t size() const { return rows_.rows; }
  bool StartsPartition(size_t row) const { return partitions_.begin[row] == row; }

  // The row so far from `row`, or the nearer bound of its partition.
  uint32_t PlaceFrom(size_t row, Int128 distance) const {
    const auto near =
        static_cast<int64_t>(std::clamp<Int128>(distance, -Int128{UINT32_MAX}, UINT32_MAX));
    return static_cast<uint32_t>(std::clamp<int64_t>(static_cast<int64_t>(row) + near,
                                                     partitions_.begin[row], partitions_.end[row]));
  }

  uint32_t FrameEnd(const FramedCall& call, size_t row) const {
    if (!call.end) return partitions_.end[row];
    return call.range ? peers_.end[row] : PlaceFrom(row, *call.end + 1);
  }

  // An empty frame begins where it ends.
  Runs FramesOf(const FramedCall& call) const {
    Runs frames = partitions_;
    for (size_t row = 0; row < size(); ++row) frames.end[row] = FrameEnd(call, row);
    if (call.start && call.range) frames.begin = peers_.begin;
    if (call.start && !call.range) {
      for (size_t row = 0; row < size(); ++row)
        frames.begin[row] = std::min(PlaceFrom(row, *call.start), frames.end[row]);
    }
    return frames;
  }

  Vector Ranks(const Aggregate& function) const {
    Vector ranks(function.type, size());
    auto* out = ranks.mutable_values<int64_t>();
    const bool dense = function.name == "dense_rank";
    const bool numbers_rows = function.name == "row_number";
    int64_t rank = 0;
    for (uint32_t row = 0; row < size(); ++row) {
      if (StartsPartition(row)) rank = 0;
      if (numbers_rows || peers_.begin[row] == row)
        rank = dense ? rank + 1 : row - partitions_.begin[row] + 1;
      out[row] = rank;
    }
    return ranks;
  }

  Vector Neighbours(const Aggregate& function, const Vector& values) const {
    const int64_t count =
        std::min<int64_t>(std::get<int64_t>(function.args[1]->constant), UINT32_MAX);
    const int64_t distance = function.name == "lag" ? -count : count;
    std::vector<uint32_t> places(size());
    for (size_t row = 0; row < size(); ++row) {
      const int64_t other = static_cast<int64_t>(row) + distance;
      const bool exists = other >= partitions_.begin[row] && other < partitions_.end[row];
      places[row] = exists ? static_cast<uint32_t>(other) : static_cast<uint32_t>(size() + row);
    }
    return Vector::Concat(std::vector{values, Evaluate(*function.args[2], rows_)}).Take(places);
  }

  // NULL for an empty frame.
  template <typename Place>
  Vector Picked(const Vector& values, const Runs& frames, const Place& place) const {
    std::vector<uint32_t> places(size());
    for (size_t row = 0; row < size(); ++row)
      places[row] = frames.begin[row] < frames.end[row] ? place(row) : 0;
    Vector picked = values.Take(places);
    for (size_t row = 0; row < size(); ++row) {
      if (frames.begin[row] == frames.end[row]) picked.mutable_nulls()[row] = 1;
    }
    return picked;
  }

  // The total of `term(row)` over each frame, from running totals.
  template <typename T, typename Term>
  Vector Totals(const Type& type, const Runs& frames, const Term& term) const {
    std::vector<T> before(size() + 1);
    for (size_t row = 0; row < size(); ++row) before[row + 1] = before[row] + term(row);
    Vector totals(type, size());
    T* out = totals.mutable_values<T>();
    for (size_t row = 0; row < size(); ++row)
      out[row] = before[frames.end[row]] - before[frames.begin[row]];
    return totals;
  }

  Vector Counts(const Vector& values, const Runs& frames) const {
    return Totals<int64_t>(TypeId::kBigInt, frames,
                           [&](size_t row) { return values.IsNull(row) ? 0 : 1; });
  }

  Vector ExactSums(const Vector& values, const Runs& frames, const Type& type) const {
    return Totals<Int128>(type, frames, [&](size_t row) {
      return values.IsNull(row) ? 0 : values.values<int64_t>()[row];
    });
  }

  // This and the next require frames that begin with their partition.
  Vector RunningTotals(const FramedCall& call, const Vector& values) const {
    Vector totals(call.function.type, size());
    const auto run = [&]<typename T>(T* out, uint8_t* empty, const auto& term) {
      T total = 0;
      bool any = false;
      for (size_t row = 0, next = 0; row < size(); ++row) {
        if (StartsPartition(row)) {
          total = 0;
          any = false;
          next = row;
        }
        for (const size_t end = FrameEnd(call, row); next < end; ++next) {
          if (values.IsNull(next)) continue;
          total += term(next);
          any = true;
        }
        out[row] = total;
        if (empty != nullptr) empty[row] = any ? 0 : 1;
      }
    };
    if (call.function.name == "count") {
      run(totals.mutable_values<int64_t>(), nullptr, [](size_t) { return 1; });
      return totals;
    }
    uint8_t* empty = totals.mutable_nulls();
    if (values.type().physical() == Physical::kDouble) {
      run(totals.mutable_values<double>(), empty,
          [in = values.values<double>()](size_t i) { return in[i]; });
    } else {
      run(totals.mutable_values<Int128>(), empty,
          [in = values.values<int64_t>()](size_t i) { return in[i]; });
    }
    return totals;
  }

  Vector Extremes(const Vector& values, const Runs& frames, bool greatest) const {
    std::vector<uint32_t> best_so_far(size());
    WithPhysical(values.type().physical(), [&]<typename T>(T) {
      const T* all = values.values<T>();
      for (uint32_t row = 0, best = 0; row < size(); ++row) {
        if (StartsPartition(row) || values.IsNull(best) ||
            (!values.IsNull(row) &&
             SqlLess(all[greatest ? best : row], all[greatest ? row : best]))) {
          best = row;
        }
        best_so_far[row] = best;
      }
    });
    return Picked(values, frames, [&](size_t row) { return best_so_far[frames.end[row] - 1]; });
  }

  const Batch& rows_;
  std::vector<uint8_t> starts_;
  const Runs partitions_;
  const Runs peers_;
};

}  // namespace

bool KernelsCanCompute(const FramedCall& call) {
  const auto& [name, args, distinct, type, ignore_nulls] = call.function;
  if (name == "row_number" || name == "rank" || name == "dense_rank") return true;
  if (distinct || ignore_nulls) return false;
  if (name == "lag" || name == "lead") return std::holds_alternative<int64_t>(args[1]->constant);
  if (call.range && (call.start.value_or(0) != 0 || call.end.value_or(0) != 0)) return false;
  if (name == "count" || name == "first_value" || name == "last_value") return args.size() <= 1;
  if (name == "min" || name == "max") return !call.start;
  if (name != "sum") return false;
  // A difference of two running totals of doubles would lose digits, and longer integers overflow.
  const Physical summed = args.front()->type.physical();
  return summed == Physical::kInt ? type.physical() == Physical::kWide
                                  : summed == Physical::kDouble && !call.start;
}

Batch WithWindows(const Batch& rows, std::span<const SortKey> keys, size_t partition_keys,
                  std::span<const FramedCall> calls) {
  const Batch sorted = SortRows(rows, keys, rows.rows);
  const SortedPartitions partitions(sorted, keys, partition_keys);
  Batch result = sorted;
  for (const FramedCall& call : calls) result.columns.push_back(partitions.Compute(call));
  return result;
}

}  // namespace colonnade
