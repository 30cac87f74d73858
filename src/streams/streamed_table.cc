#include "streams/streamed_table.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>
#include <set>
#include <utility>

#include "streams/stream_steps.h"

namespace colonnade {
namespace {

std::vector<ColumnId> ColumnsRead(std::vector<ExprPtr> exprs, const ExprPtr& filter) {
  if (filter) exprs.push_back(filter);
  std::set<ColumnId> columns;
  for (const ExprPtr& expr : exprs) {
    for (const ColumnId column : ColumnsOf(*expr)) columns.insert(column);
  }
  return {columns.begin(), columns.end()};
}

// One pass over a table. Thread-safe.
class Pass {
 public:
  struct Piece {
    std::unique_ptr<BatchSource> rows;  // Those that pass the filter. nullptr at the end.
    size_t number = 0;
  };

  Pass(StreamedTable table, std::vector<ExprPtr> outputs)
      : table_(std::move(table)), outputs_(std::move(outputs)) {
    const std::vector<ColumnId> wanted = ColumnsRead(outputs_, table_.filter);
    for (ExprPtr& output : outputs_) output = AmongColumns(output, wanted);
    if (table_.filter) filter_ = AmongColumns(table_.filter, wanted);
    if (table_.start) next_ = table_.start(wanted, table_.filter);
  }

  size_t pieces() const { return table_.pieces; }
  // Over the columns of a piece.
  const std::vector<ExprPtr>& outputs() const { return outputs_; }

  Piece Take() {
    const std::scoped_lock lock(mutex_);
    std::unique_ptr<BatchSource> rows = next_ ? next_() : nullptr;
    if (rows && filter_) rows = Filtered(std::move(rows), filter_);
    return {std::move(rows), taken_++};
  }

 private:
  const StreamedTable table_;
  std::vector<ExprPtr> outputs_;
  ExprPtr filter_;
  std::mutex mutex_;
  NextPiece next_;    // Guarded by mutex_.
  size_t taken_ = 0;  // Likewise.
};

class StreamedScan final : public SharedScan {
 public:
  StreamedScan(StreamedTable table, std::vector<ExprPtr> outputs)
      : pass_(std::move(table), std::move(outputs)) {}

  size_t pieces() const override { return pass_.pieces(); }
  std::unique_ptr<Reader> NewReader() override { return std::make_unique<PieceReader>(pass_); }

 private:
  class PieceReader final : public Reader {
   public:
    explicit PieceReader(Pass& pass) : pass_(pass) {}

    size_t Next() override {
      while (true) {
        if (std::optional<Batch> batch = piece_.rows ? piece_.rows->Next() : std::nullopt) {
          batch_ = *std::move(batch);
          return batch_.rows;
        }
        piece_.rows.reset();
        piece_ = pass_.Take();
        if (!piece_.rows) return 0;
      }
    }
    Operand Output(size_t index) override { return {Evaluate(*pass_.outputs()[index], batch_)}; }
    size_t piece() const override { return piece_.number; }

   private:
    Pass& pass_;
    Pass::Piece piece_;
    Batch batch_;
  };

  Pass pass_;
};

// Reads in waves, each until it has found a quota of bytes. The quota starts at one row and grows,
// so a small LIMIT reads little. A piece may be of any size, so a wave may leave some unfinished.
class OrderedRows final : public BatchSource {
 public:
  OrderedRows(StreamedTable table, std::vector<ExprPtr> outputs, const ScanContext& context)
      : pass_(std::move(table), std::move(outputs)), context_(context) {}

  std::optional<Batch> Next() override {
    while (!ended_ || !slots_.empty()) {
      if (slots_.empty() || (slots_.front().ready.empty() && slots_.front().rows)) {
        ReadWave();
      } else if (slots_.front().ready.empty()) {
        slots_.pop_front();
      } else {
        auto [batch, bytes] = std::move(slots_.front().ready.front());
        slots_.front().ready.pop_front();
        held_bytes_ -= bytes;
        return std::move(batch);
      }
    }
    return std::nullopt;
  }

 private:
  static constexpr size_t kMaxQuotaPerThread = size_t{8} << 20;

  struct Slot {
    std::unique_ptr<BatchSource> rows;           // nullptr once they are all read.
    std::deque<std::pair<Batch, size_t>> ready;  // With their bytes.
  };

  void ReadWave() {
    const size_t threads = std::clamp<size_t>(pass_.pieces(), 1, context_.threads);
    unclaimed_ = 0;
    first_bytes_ = 0;
    context_.pool.ForEach(threads, threads, [&](size_t /*index*/, size_t /*worker*/) {
      bool is_first = false;
      while (Slot* slot = Claim(is_first)) Fill(*slot, is_first);
    });
    quota_ = std::min({4 * quota_, kMaxQuotaPerThread * threads, context_.memory_bytes / 4 + 1});
  }

  // The first piece is read however much later ones hold, since they must wait for it.
  Slot* Claim(bool& is_first) {
    const std::scoped_lock lock(mutex_);
    is_first = unclaimed_ == 0;
    if (!is_first && held_bytes_ >= quota_) return nullptr;
    while (unclaimed_ < slots_.size()) {
      if (Slot& slot = slots_[unclaimed_++]; slot.rows) return &slot;
    }
    std::unique_ptr<BatchSource> rows = pass_.Take().rows;
    ended_ = !rows;
    if (ended_) return nullptr;
    ++unclaimed_;
    return &slots_.emplace_back(Slot{Projected(std::move(rows), pass_.outputs())});
  }

  void Fill(Slot& slot, bool is_first) {
    while (slot.rows && (is_first ? first_bytes_ : held_bytes_.load()) < quota_) {
      context_.cancel.ThrowIfCancelled();
      if (std::optional<Batch> batch = slot.rows->Next()) {
        const size_t bytes = batch->ByteSize() + batch->rows;
        slot.ready.emplace_back(*std::move(batch), bytes);
        held_bytes_ += bytes;
        if (is_first) first_bytes_ += bytes;
      } else {
        slot.rows.reset();
      }
    }
  }

  Pass pass_;
  const ScanContext context_;
  size_t quota_ = 1;
  size_t first_bytes_ = 0;  // Read from the first piece in this wave.
  std::atomic<size_t> held_bytes_ = 0;
  std::mutex mutex_;  // Guards all that follows during a wave.
  std::deque<Slot> slots_;
  size_t unclaimed_ = 0;  // The first slot that no thread has had in this wave.
  bool ended_ = false;
};

}  // namespace

StreamedTable StreamedTable::Of(const Batch& rows) {
  StreamedTable table{.estimated_rows = rows.rows};
  for (const Vector& column : rows.columns) table.types.push_back(column.type());
  table.NumberPieces((rows.rows + kBatchRows - 1) / kBatchRows,
                     [rows](size_t piece, std::span<const ColumnId> /*wanted*/) {
                       const size_t begin = piece * kBatchRows;
                       return StreamOf(rows.Slice(begin, std::min(kBatchRows, rows.rows - begin)));
                     });
  return table;
}

void StreamedTable::NumberPieces(size_t count, OpenPiece open) {
  pieces = count;
  start = [count, open = std::make_shared<const OpenPiece>(std::move(open))](
              std::vector<ColumnId> wanted, const ExprPtr& /*filter*/) -> NextPiece {
    return [count, open, wanted = std::move(wanted), next = size_t{0}]() mutable {
      if (next == count) return std::unique_ptr<BatchSource>();
      return Transformed((*open)(next++, wanted), [wanted](Batch all) {
        Batch picked{.rows = all.rows};
        for (const ColumnId id : wanted) picked.columns.push_back(std::move(all.columns[id]));
        return picked;
      });
    };
  };
}

std::unique_ptr<SharedScan> OpenScan(StreamedTable table, std::vector<ExprPtr> outputs) {
  return std::make_unique<StreamedScan>(std::move(table), std::move(outputs));
}

std::unique_ptr<BatchSource> StreamRows(StreamedTable table, std::vector<ExprPtr> outputs,
                                        const ScanContext& context) {
  return std::make_unique<OrderedRows>(std::move(table), std::move(outputs), context);
}

}  // namespace colonnade
