#include "scan/row_scan.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <utility>

#include "scan/part_outputs.h"
#include "scan/part_scan.h"
#include "scan/row_gatherer.h"

namespace colonnade {
namespace {

// Hands out a scan's pieces in table order.
struct PieceQueue {
  PieceQueue(ScanSource scan, std::vector<ExprPtr> exprs, size_t piece_rows)
      : source(std::move(scan)),
        outputs(std::move(exprs)),
        pieces(SplitIntoPieces(source, piece_rows)) {}

  const ScanSource source;
  const std::vector<ExprPtr> outputs;
  const std::vector<Piece> pieces;
  std::atomic<size_t> next = 0;
};

class PieceReader final : public SharedScan::Reader {
 public:
  explicit PieceReader(PieceQueue& queue) : queue_(queue) {}

  // Reads so many pieces in a row, and returns false if none was left.
  bool ReadPieces(size_t count, const RowGatherer::Emit& emit) {
    const size_t first = queue_.next.fetch_add(count);
    const size_t end = std::min(first + count, queue_.pieces.size());
    for (size_t piece = first; piece < end; ++piece) {
      StartPiece(piece);
      while (NextInPiece()) part_->gatherer.Add(*rows_, emit);
      if (piece + 1 == end || queue_.pieces[piece + 1].part != queue_.pieces[piece].part) {
        part_->gatherer.Flush(emit);
      }
    }
    return first < end;
  }

  size_t Next() override {
    while (!NextInPiece()) {
      const size_t piece = queue_.next++;
      if (piece >= queue_.pieces.size()) return 0;
      StartPiece(piece);
    }
    return rows_->size();
  }

  Operand Output(size_t index) override {
    PartExpr& output = part_->outputs[index];
    const bool computed = output.table() != nullptr && output.table()->first_of_run;
    return computed ? Operand{output.ComputeFlat(*rows_)} : output.Compute(*rows_);
  }

  size_t piece() const override { return piece_; }

 private:
  struct PreparedPart {
    PreparedPart(const PieceQueue& queue, const TablePart& part)
        : scan(queue.source, part),
          outputs(queue.outputs, scan.columns()),
          gatherer(outputs, queue.outputs.size()) {}

    PartScan scan;
    PartOutputs outputs;
    RowGatherer gatherer;
  };

  void StartPiece(size_t index) {
    piece_ = index;
    const Piece& piece = queue_.pieces[piece_];
    if (!part_ || &part_->scan.columns().part() != piece.part) {
      part_ = std::make_unique<PreparedPart>(queue_, *piece.part);
    }
    part_->scan.Start(piece.ranges);
  }

  bool NextInPiece() {
    rows_ = part_ ? part_->scan.Next() : nullptr;
    return rows_ != nullptr;
  }

  PieceQueue& queue_;
  size_t piece_ = 0;
  std::unique_ptr<PreparedPart> part_;
  BatchReader* rows_ = nullptr;
};

class QueuedScan final : public SharedScan {
 public:
  QueuedScan(ScanSource source, std::vector<ExprPtr> outputs)
      : queue_(std::move(source), std::move(outputs), 16 * kBlockRows) {}

  size_t pieces() const override { return queue_.pieces.size(); }
  std::unique_ptr<Reader> NewReader() override { return std::make_unique<PieceReader>(queue_); }

 private:
  PieceQueue queue_;
};

class DecodingReader final : public BatchSource {
 public:
  DecodingReader(std::shared_ptr<SharedScan> scan, size_t output_count)
      : output_count_(output_count), scan_(std::move(scan)), reader_(scan_->NewReader()) {}

  std::optional<Batch> Next() override {
    Batch batch{.rows = reader_->Next()};
    if (batch.rows == 0) return std::nullopt;
    for (size_t i = 0; i < output_count_; ++i) {
      batch.columns.push_back(reader_->Output(i).Flatten(batch.rows));
    }
    return batch;
  }

 private:
  size_t output_count_;
  std::shared_ptr<SharedScan> scan_;
  std::unique_ptr<SharedScan::Reader> reader_;
};

// Reads in waves, each until it has found a quota of bytes. The quota starts at one row and grows,
// so a small LIMIT reads little and a long scan seldom stops its threads.
class RowStream final : public BatchSource {
 public:
  RowStream(ScanSource source, std::vector<ExprPtr> outputs, const ScanContext& context)
      : queue_(std::move(source), std::move(outputs), kBlockRows), context_(context) {
    const size_t threads = UsefulThreads(queue_.pieces, context.threads);
    for (size_t i = 0; i < threads; ++i) readers_.emplace_back(queue_);
    strides_.resize(threads, 1);
  }

  std::optional<Batch> Next() override {
    context_.cancel.ThrowIfCancelled();
    while (ready_.empty() && queue_.next < queue_.pieces.size()) ReadWave();
    if (ready_.empty()) return std::nullopt;
    Batch batch = std::move(ready_.front().second);
    ready_.pop_front();
    return batch;
  }

 private:
  static constexpr size_t kMaxQuotaPerThread = size_t{2} << 20;
  static constexpr size_t kMaxStride = 16;

  void ReadWave() {
    std::mutex mutex;
    std::atomic<size_t> bytes = 0;
    context_.pool.ForEach(readers_.size(), [&](size_t index, size_t /*worker*/) {
      PieceReader& reader = readers_[index];
      size_t found = 0;
      const RowGatherer::Emit emit = [&](Batch batch) {
        found += batch.rows;
        bytes += batch.ByteSize() + batch.rows;
        const std::scoped_lock lock(mutex);
        ready_.emplace_back(reader.piece(), std::move(batch));
      };
      // While pieces yield few rows, more are read at once.
      size_t& stride = strides_[index];
      while (bytes < quota_ && reader.ReadPieces(stride, emit)) {
        context_.cancel.ThrowIfCancelled();
        const bool few = std::exchange(found, 0) < kBlockRows / 2;
        stride = std::clamp<size_t>(few ? 2 * stride : stride / 2, 1, kMaxStride);
      }
    });
    std::ranges::stable_sort(ready_, {}, &PlacedBatch::first);
    quota_ = std::min(2 * bytes + 1, kMaxQuotaPerThread * readers_.size());
  }

  using PlacedBatch = std::pair<size_t, Batch>;

  PieceQueue queue_;
  ScanContext context_;
  std::deque<PieceReader> readers_;
  std::vector<size_t> strides_;  // For each reader.
  std::deque<PlacedBatch> ready_;
  size_t quota_ = 1;
};

}  // namespace

void ScanContext::ForEach(size_t count, const std::function<void(size_t)>& work) const {
  pool.ForEach(count, threads, [&](size_t index, size_t /*worker*/) {
    cancel.ThrowIfCancelled();
    work(index);
  });
}

std::unique_ptr<SharedScan> SharedScan::Open(ScanSource source, std::vector<ExprPtr> outputs) {
  return std::make_unique<QueuedScan>(std::move(source), std::move(outputs));
}

std::unique_ptr<BatchSource> ReadBatches(std::shared_ptr<SharedScan> scan, size_t output_count) {
  return std::make_unique<DecodingReader>(std::move(scan), output_count);
}

std::unique_ptr<BatchSource> StreamRows(ScanSource source, std::vector<ExprPtr> outputs,
                                        const ScanContext& context) {
  return std::make_unique<RowStream>(std::move(source), std::move(outputs), context);
}

}  // namespace colonnade
