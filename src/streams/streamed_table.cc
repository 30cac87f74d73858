#include "streams/streamed_table.h"

#include <algorithm>
#include <atomic>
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

class StreamedScan final : public SharedScan {
 public:
  StreamedScan(StreamedTable table, std::vector<ExprPtr> outputs)
      : table_(std::move(table)),
        outputs_(std::move(outputs)),
        wanted_(ColumnsRead(outputs_, table_.filter)) {}

  size_t pieces() const override { return table_.pieces; }
  std::unique_ptr<Reader> NewReader() override { return std::make_unique<PieceReader>(*this); }

 private:
  class PieceReader final : public Reader {
   public:
    explicit PieceReader(StreamedScan& scan) : scan_(scan) {}

    size_t Next() override {
      while (true) {
        if (std::optional<Batch> batch = rows_ ? rows_->Next() : std::nullopt) {
          batch_ = *std::move(batch);
          return batch_.rows;
        }
        rows_.reset();
        piece_ = scan_.next_piece_++;
        if (piece_ >= scan_.pieces()) return 0;
        rows_ = scan_.table_.open(piece_, scan_.wanted_);
        if (scan_.table_.filter) rows_ = Filtered(std::move(rows_), scan_.table_.filter);
      }
    }
    Operand Output(size_t index) override { return {Evaluate(*scan_.outputs_[index], batch_)}; }
    size_t piece() const override { return piece_; }

   private:
    StreamedScan& scan_;
    size_t piece_ = 0;
    std::unique_ptr<BatchSource> rows_;
    Batch batch_;
  };

  const StreamedTable table_;
  const std::vector<ExprPtr> outputs_;
  const std::vector<ColumnId> wanted_;
  std::atomic<size_t> next_piece_ = 0;
};

// A lone reader meets the pieces in order.
class OrderedRows final : public BatchSource {
 public:
  OrderedRows(StreamedTable table, std::vector<ExprPtr> outputs)
      : columns_(outputs.size()),
        scan_(std::move(table), std::move(outputs)),
        reader_(scan_.NewReader()) {}

  std::optional<Batch> Next() override {
    Batch batch{.rows = reader_->Next()};
    if (batch.rows == 0) return std::nullopt;
    for (size_t i = 0; i < columns_; ++i) batch.columns.push_back(reader_->Output(i).values);
    return batch;
  }

 private:
  size_t columns_;
  StreamedScan scan_;
  std::unique_ptr<SharedScan::Reader> reader_;
};

}  // namespace

StreamedTable StreamedTable::Of(const Batch& rows) {
  StreamedTable table{.estimated_rows = rows.rows,
                      .pieces = (rows.rows + kBatchRows - 1) / kBatchRows};
  for (const Vector& column : rows.columns) table.types.push_back(column.type());
  table.open = [rows](size_t piece, std::span<const ColumnId> /*wanted*/) {
    const size_t begin = piece * kBatchRows;
    return StreamOf(rows.Slice(begin, std::min(kBatchRows, rows.rows - begin)));
  };
  return table;
}

std::unique_ptr<SharedScan> OpenScan(StreamedTable table, std::vector<ExprPtr> outputs) {
  return std::make_unique<StreamedScan>(std::move(table), std::move(outputs));
}

std::unique_ptr<BatchSource> StreamRows(StreamedTable table, std::vector<ExprPtr> outputs,
                                        const ScanContext& /*context*/) {
  return std::make_unique<OrderedRows>(std::move(table), std::move(outputs));
}

}  // namespace colonnade
