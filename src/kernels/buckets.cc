#include "kernels/buckets.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <deque>
#include <numeric>
#include <utility>

#include "base/checksum.h"

namespace colonnade {
namespace {

// The rows are held as dealt, and one bucket may be nearly all of them, as gathered and as sorted.
constexpr size_t kCopiesOfRows = 3;
constexpr size_t kBatchesPerHand = 64;
constexpr size_t kRowsPerTask = size_t{1} << 14;
constexpr size_t kTasksPerWave = 4;  // For each thread.

uint64_t HashBits(int64_t value) { return static_cast<uint64_t>(value); }
uint64_t HashBits(Int128 value) { return static_cast<uint64_t>(value + (value >> 64)); }
uint64_t HashBits(double value) {
  return value != value ? 1 : std::bit_cast<uint64_t>(value + 0.0);
}
uint64_t HashBits(std::string_view value) { return Checksum(value); }

// Some batches, with their rows in the order of their buckets.
struct Hand {
  Hand() = default;
  Hand(std::span<const Batch> batches, const Dealer& deal) {
    size_t rows = 0;
    for (const Batch& batch : batches) rows += batch.rows;
    std::vector<uint16_t> buckets(rows);
    for (uint16_t* next = buckets.data(); const Batch& batch : batches) {
      deal(batch, std::exchange(next, next + batch.rows));
    }
    std::array<uint32_t, kBuckets> next{};
    for (const uint16_t bucket : buckets) ++next[bucket];
    std::inclusive_scan(next.begin(), next.end(), starts.begin() + 1);
    std::copy_n(starts.begin(), kBuckets, next.begin());
    std::vector<uint32_t> places(rows);
    for (size_t row = 0; row < rows; ++row) places[row] = next[buckets[row]]++;
    for (size_t i = 0; i < batches.front().columns.size(); ++i) AddColumn(batches, i, places);
  }

  void AddColumn(std::span<const Batch> batches, size_t index, std::span<const uint32_t> places) {
    Vector& to = columns.emplace_back(batches.front().columns[index].type(), places.size());
    for (const Batch& batch : batches) {
      const Vector& from = batch.columns[index];
      const auto scatter = [&]<typename T>(const T* __restrict in, T* __restrict out) {
        for (size_t row = 0, count = batch.rows; row < count; ++row) out[places[row]] = in[row];
      };
      WithPhysical(to.type().physical(),
                   [&]<typename T>(T) { scatter(from.values<T>(), to.mutable_values<T>()); });
      if (from.nulls() != nullptr) scatter(from.nulls(), to.mutable_nulls());
      strings.KeepStringsOf(from);
      places = places.subspan(batch.rows);
    }
  }

  std::vector<Vector> columns;
  std::array<uint32_t, kBuckets + 1> starts{};
  Vector strings;  // Owns those of the columns.
};

class BucketStream final : public BatchSource {
 public:
  BucketStream(std::vector<Batch> held, const Dealer& deal, BucketWork work,
               const ScanContext& context)
      : work_(std::move(work)),
        context_(context),
        hands_((held.size() + kBatchesPerHand - 1) / kBatchesPerHand) {
    context_.ForEach(hands_.size(), [&](size_t i) {
      const std::span own = std::span(held).subspan(
          i * kBatchesPerHand, std::min(kBatchesPerHand, held.size() - i * kBatchesPerHand));
      hands_[i] = Hand(own, deal);
      std::ranges::fill(own, Batch());
    });
    for (Hand& hand : hands_) strings_->push_back(std::move(hand.strings));
  }

  std::optional<Batch> Next() override {
    while (true) {
      if (std::optional<Batch> batch = current_ ? current_->Next() : std::nullopt) return batch;
      while (ready_.empty() && next_bucket_ < kBuckets) ComputeWave();
      if (ready_.empty()) return std::nullopt;
      current_ = StreamOf(std::move(ready_.front()));
      ready_.pop_front();
    }
  }

 private:
  struct Task {
    size_t first_bucket;
    size_t end_bucket;
    size_t rows = 0;
    std::vector<Batch> outcome;
  };

  void ComputeWave() {
    std::vector<Task> tasks;
    while (next_bucket_ < kBuckets && tasks.size() < kTasksPerWave * context_.threads) {
      Task task{next_bucket_, next_bucket_};
      for (size_t& end = task.end_bucket; end < kBuckets && task.rows < kRowsPerTask; ++end) {
        for (const Hand& hand : hands_) task.rows += hand.starts[end + 1] - hand.starts[end];
      }
      next_bucket_ = task.end_bucket;
      if (task.rows > 0) tasks.push_back(std::move(task));
    }
    context_.ForEach(tasks.size(), [&](size_t i) { tasks[i].outcome = work_(RowsOf(tasks[i])); });
    for (Task& task : tasks) std::ranges::move(task.outcome, std::back_inserter(ready_));
  }

  Batch RowsOf(const Task& task) const {
    Batch rows{.rows = task.rows};
    for (size_t i = 0; i < hands_.front().columns.size(); ++i) {
      Vector& to = rows.columns.emplace_back(hands_.front().columns[i].type(), task.rows);
      if (to.type().physical() == Physical::kBytes) to.BorrowFrom(strings_);
      size_t at = 0;
      for (const Hand& hand : hands_) {
        const Vector& from = hand.columns[i];
        const size_t begin = hand.starts[task.first_bucket];
        const size_t count = hand.starts[task.end_bucket] - begin;
        WithPhysical(to.type().physical(), [&]<typename T>(T) {
          std::copy_n(from.values<T>() + begin, count, to.mutable_values<T>() + at);
        });
        if (from.nulls() != nullptr)
          std::copy_n(from.nulls() + begin, count, to.mutable_nulls() + at);
        at += count;
      }
    }
    return rows;
  }

  const BucketWork work_;
  const ScanContext context_;
  std::vector<Hand> hands_;
  const std::shared_ptr<std::vector<Vector>> strings_ = std::make_shared<std::vector<Vector>>();
  size_t next_bucket_ = 0;
  std::deque<Batch> ready_;
  std::unique_ptr<BatchSource> current_;
};

}  // namespace

std::optional<std::vector<Batch>> HoldRows(std::span<const std::unique_ptr<BatchSource>> streams,
                                           const ScanContext& context) {
  // No row is shorter than 8 bytes, so this also keeps their places within 31 bits.
  const size_t max_bytes = std::min(context.memory_bytes / kCopiesOfRows, size_t{8} * INT32_MAX);
  std::vector<std::vector<Batch>> by_stream(streams.size());
  std::atomic<size_t> bytes = 0;
  context.pool.ForEach(streams.size(), [&](size_t index, size_t /*worker*/) {
    while (std::optional<Batch> batch = streams[index]->Next()) {
      context.cancel.ThrowIfCancelled();
      bytes += batch->ByteSize();
      if (bytes > max_bytes) return;
      by_stream[index].push_back(*std::move(batch));
    }
  });
  if (bytes > max_bytes) return std::nullopt;
  std::vector<Batch> held;
  for (std::vector<Batch>& own : by_stream) std::ranges::move(own, std::back_inserter(held));
  return held;
}

std::unique_ptr<BatchSource> MapBuckets(std::vector<Batch> held, const Dealer& deal,
                                        BucketWork work, const ScanContext& context) {
  return std::make_unique<BucketStream>(std::move(held), deal, std::move(work), context);
}

std::vector<uint64_t> HashRows(const Batch& rows, size_t keys) {
  constexpr uint64_t kOddMultiplier = 0xd6e8'feb8'6659'fd93;
  std::vector<uint64_t> hashes(rows.rows);
  for (const Vector& key : std::span(rows.columns).first(keys)) {
    WithPhysical(key.type().physical(), [&]<typename T>(T) {
      const T* values = key.values<T>();
      const uint8_t* nulls = key.nulls();
      for (size_t row = 0; row < hashes.size(); ++row) {
        const uint64_t bits = nulls != nullptr && nulls[row] != 0 ? 0 : HashBits(values[row]);
        const uint64_t mixed = (hashes[row] + bits) * kOddMultiplier;
        hashes[row] = (mixed ^ (mixed >> 32)) * kOddMultiplier;
      }
    });
  }
  return hashes;
}

Dealer DealByHash(size_t keys) {
  return [keys](const Batch& rows, uint16_t* buckets) {
    std::ranges::transform(HashRows(rows, keys), buckets, [](uint64_t hash) {
      return static_cast<uint16_t>(hash >> (64 - std::countr_zero(kBuckets)));
    });
  };
}

}  // namespace colonnade
