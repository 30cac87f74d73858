#include "kernels/sorted_rows.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <utility>

#include "base/buffer.h"
#include "columns/value_index.h"
#include "kernels/row_packing.h"
#include "scan/column_summary.h"
#include "scan/part_scan.h"

namespace colonnade {
namespace {

// Rows are dealt into buckets by their highest bits, and each bucket is sorted alone.
constexpr unsigned kBucketBits = 10;
constexpr size_t kSortBuckets = size_t{1} << kBucketBits;
// Up to this many possible groups, their table stays in the cache.
constexpr double kMaxCachedGroups = 1 << 22;

enum class Repeats : uint8_t { kKept, kDropped };

// Drops the words that it has seen before, for as long as it can remember them in the cache.
class RepeatFilter {
 public:
  // Moves the others to the front, and returns them.
  template <typename Word>
  std::span<Word> Unseen(std::span<Word> words) {
    constexpr size_t kMaxRemembered = size_t{1} << 16;
    const size_t known = seen_.size();
    if (known > kMaxRemembered) return words;
    Vector wide(TypeId::kBigInt, words.size());
    std::ranges::copy(words, wide.mutable_values<uint64_t>());
    CodeBuffer unused;
    seen_.Intern(wide, unused.data());
    const Vector all = seen_.values();
    std::copy(all.values<uint64_t>() + known, all.values<uint64_t>() + all.size(), words.begin());
    return words.first(all.size() - known);
  }

 private:
  ValueIndex seen_{TypeId::kBigInt};
};

template <typename Word>
class PackedSort final : public BatchSource {
 public:
  PackedSort(RowPacking packing, Repeats repeats, const ScanContext& context)
      : packing_(std::move(packing)),
        bucket_shift_(packing_.bits() - std::min(packing_.bits(), kBucketBits)),
        repeats_(repeats),
        context_(context) {}

  // Returns false if the rows do not fit.
  bool Sort(const ScanSource& source, std::span<const Piece> pieces) {
    // They are held twice while they are dealt.
    const size_t max_rows = context_.memory_bytes / (2 * sizeof(Word));
    std::vector<PackedPiece> packed(pieces.size());
    std::atomic<size_t> rows = 0;
    context_.ForEach(pieces.size(), [&](size_t i) {
      if (rows > max_rows) return;
      packed[i] = Pack(source, pieces[i]);
      rows += packed[i].rows;
    });
    if (rows > max_rows) return false;
    Deal(packed, rows);
    context_.ForEach(buckets_.size(), [&](size_t i) {
      std::span<Word>& bucket = buckets_[i];
      if (bucket_shift_ > 0) hwy::VQSort(bucket.data(), bucket.size(), hwy::SortAscending());
      if (repeats_ == Repeats::kDropped)
        bucket = {bucket.begin(), std::ranges::unique(bucket).begin()};
    });
    return true;
  }

  std::optional<Batch> Next() override {
    if (ready_.empty()) UnpackWave();
    if (ready_.empty()) return std::nullopt;
    Batch batch = std::move(ready_.front());
    ready_.pop_front();
    return batch;
  }

 private:
  struct PackedPiece {
    Buffer<Word> words;
    size_t rows = 0;
    // Each bucket's rows at first, and then where its next row goes.
    std::vector<size_t> by_bucket = std::vector<size_t>(kSortBuckets);
  };

  PackedPiece Pack(const ScanSource& source, const Piece& piece) const {
    PartScan scan(source, *piece.part);
    scan.Start(piece.ranges);
    RowPacking::Packer<Word> packer(packing_, scan.columns());
    PackedPiece packed{Buffer<Word>(piece.rows)};
    RepeatFilter repeats;
    while (BatchReader* rows = scan.Next()) {
      std::span words(packed.words.data() + packed.rows, rows->size());
      packer.Pack(*rows, words.data());
      if (repeats_ == Repeats::kDropped) words = repeats.Unseen(words);
      for (const Word word : words) ++packed.by_bucket[word >> bucket_shift_];
      packed.rows += words.size();
    }
    return packed;
  }

  void Deal(std::span<PackedPiece> packed, size_t rows) {
    words_ = Buffer<Word>(rows + 1);
    for (size_t bucket = 0, end = 0; bucket < kSortBuckets; ++bucket) {
      const size_t begin = end;
      for (PackedPiece& piece : packed) end += std::exchange(piece.by_bucket[bucket], end);
      if (end > begin) buckets_.emplace_back(words_.data() + begin, end - begin);
    }
    context_.ForEach(packed.size(), [&](size_t i) {
      PackedPiece piece = std::move(packed[i]);
      Word* out = words_.data();
      size_t* next = piece.by_bucket.data();
      const unsigned shift = bucket_shift_;
      for (const Word word : std::span(piece.words.data(), piece.rows))
        out[next[word >> shift]++] = word;
    });
  }

  void UnpackWave() {
    constexpr size_t kBatchesPerThread = 32;
    std::vector<std::span<const Word>> wave;
    while (!buckets_.empty() && wave.size() < kBatchesPerThread * context_.threads) {
      std::span<Word>& bucket = buckets_.front();
      wave.push_back(bucket.first(std::min(bucket.size(), kBatchRows)));
      bucket = bucket.subspan(wave.back().size());
      if (bucket.empty()) buckets_.pop_front();
    }
    ready_.resize(wave.size());
    context_.ForEach(wave.size(), [&](size_t i) { ready_[i] = packing_.Unpack(wave[i]); });
  }

  const RowPacking packing_;
  const unsigned bucket_shift_;
  const Repeats repeats_;
  const ScanContext context_;
  Buffer<Word> words_;
  std::deque<std::span<Word>> buckets_;  // What has not been unpacked.
  std::deque<Batch> ready_;
};

std::unique_ptr<BatchSource> SortPacked(const ScanSource& source, std::span<const ExprPtr> outputs,
                                        std::span<const SortKey> keys, Repeats repeats, size_t rows,
                                        const ScanContext& context) {
  if (rows * 2 * sizeof(uint32_t) > context.memory_bytes) return nullptr;
  const std::vector<Piece> pieces = SplitForThreads(source, context.threads);
  std::optional<RowPacking> packing = RowPacking::Of(outputs, keys, *source.table, pieces, rows);
  if (!packing) return nullptr;
  const auto sort = [&]<typename Word>(Word) -> std::unique_ptr<BatchSource> {
    auto sorted = std::make_unique<PackedSort<Word>>(*std::move(packing), repeats, context);
    return sorted->Sort(source, pieces) ? std::move(sorted) : nullptr;
  };
  return packing->bits() <= 32 ? sort(uint32_t()) : sort(uint64_t());
}

}  // namespace

std::unique_ptr<BatchSource> SortedRows(const ScanSource& source, std::span<const ExprPtr> outputs,
                                        std::span<const SortKey> keys, const ScanContext& context) {
  return SortPacked(source, outputs, keys, Repeats::kKept, EstimateRows(source), context);
}

std::unique_ptr<BatchSource> ManyDistinctRows(const ScanSource& source,
                                              std::span<const ExprPtr> outputs,
                                              const ScanContext& context) {
  if (CountCombinations(*source.table, outputs) <= kMaxCachedGroups) return nullptr;
  const size_t rows = EstimateRows(source);
  if (rows < 8 * kBlockRows) return nullptr;
  return SortPacked(source, outputs, {}, Repeats::kDropped, rows, context);
}

}  // namespace colonnade
