#include "sql/duck_path/tables.h"

#include <algorithm>
#include <atomic>
#include <utility>

namespace colonnade {
namespace {

// Rows held in memory. Each batch of them is a piece.
class BatchScan final : public SharedScan {
 public:
  BatchScan(Batch rows, std::vector<ExprPtr> outputs)
      : rows_(std::move(rows)), outputs_(std::move(outputs)) {}

  size_t pieces() const override { return (rows_.rows + kBatchRows - 1) / kBatchRows; }
  std::unique_ptr<Reader> NewReader() override { return std::make_unique<BatchReader>(*this); }

 private:
  class BatchReader final : public Reader {
   public:
    explicit BatchReader(BatchScan& scan) : scan_(scan) {}

    size_t Next() override {
      piece_ = scan_.next_piece_++;
      if (piece_ >= scan_.pieces()) return 0;
      const size_t begin = piece_ * kBatchRows;
      batch_ = scan_.rows_.Slice(begin, std::min(kBatchRows, scan_.rows_.rows - begin));
      return batch_.rows;
    }
    Operand Output(size_t index) override { return {Evaluate(*scan_.outputs_[index], batch_)}; }
    size_t piece() const override { return piece_; }

   private:
    BatchScan& scan_;
    size_t piece_ = 0;
    Batch batch_;
  };

  const Batch rows_;
  const std::vector<ExprPtr> outputs_;
  std::atomic<size_t> next_piece_ = 0;
};

}  // namespace

DuckTable TableOf(const ScanSource& source) {
  // DuckDB's own guess at what a filter keeps.
  constexpr size_t kFilterDivisor = 5;
  const size_t rows = source.table->LiveRows();
  return {source.table->types, source.filter ? rows / kFilterDivisor + 1 : rows,
          [source](std::vector<ExprPtr> outputs) {
            return SharedScan::Open(source, std::move(outputs));
          }};
}

DuckTable TableOf(const Batch& rows) {
  DuckTable table{.estimated_rows = rows.rows, .open = [rows](std::vector<ExprPtr> outputs) {
                    return std::make_unique<BatchScan>(rows, std::move(outputs));
                  }};
  for (const Vector& column : rows.columns) table.types.push_back(column.type());
  return table;
}

}  // namespace colonnade
