#include "scan/row_gatherer.h"

#include <utility>

namespace colonnade {

void RowGatherer::Add(PartRows& rows, const Emit& emit) {
  const size_t size = rows.size();
  const bool is_long = size > kBatchRows / 2;
  if (is_long || rows_ + size > kBatchRows) Flush(emit);
  if (is_long) return emit(outputs_.ComputeAll(rows));
  for (size_t i = 0; i < columns_.size(); ++i) {
    if (outputs_.expr(i).kind == Expr::Kind::kConstant) continue;
    PartExpr& output = outputs_[i];
    if (output.table() != nullptr) {
      const uint32_t* codes = output.Codes(rows);
      columns_[i].codes.insert(columns_[i].codes.end(), codes, codes + size);
    } else {
      columns_[i].values.push_back(output.ComputeFlat(rows));
    }
  }
  rows_ += size;
}

void RowGatherer::Flush(const Emit& emit) {
  if (rows_ == 0) return;
  Batch batch{.rows = std::exchange(rows_, 0)};
  for (size_t i = 0; i < columns_.size(); ++i) {
    auto& [codes, values] = columns_[i];
    if (const Expr& expr = outputs_.expr(i); expr.kind == Expr::Kind::kConstant) {
      batch.columns.push_back(Evaluate(expr, batch));
    } else if (values.empty()) {
      batch.columns.push_back(outputs_[i].table()->Decode(codes.data(), batch.rows));
    } else {
      batch.columns.push_back(Vector::Concat(values));
    }
    codes.clear();
    values.clear();
  }
  emit(std::move(batch));
}

}  // namespace colonnade
