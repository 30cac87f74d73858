#include "streams/stream_steps.h"

#include <algorithm>
#include <functional>

#include "scan/part_filter.h"

namespace colonnade {
namespace {

// Maps each batch. An empty result is skipped, and none ends the stream.
class MappedStream final : public BatchSource {
 public:
  using Map = std::function<std::optional<Batch>(BatchSource&)>;

  MappedStream(std::unique_ptr<BatchSource> input, Map next)
      : input_(std::move(input)), next_(std::move(next)) {}

  std::optional<Batch> Next() override {
    std::optional<Batch> batch = next_(*input_);
    while (batch && batch->rows == 0) batch = next_(*input_);
    return batch;
  }

 private:
  std::unique_ptr<BatchSource> input_;
  Map next_;
};

class ChainedStreams final : public BatchSource {
 public:
  explicit ChainedStreams(std::vector<std::unique_ptr<BatchSource>> inputs)
      : inputs_(std::move(inputs)) {}

  std::optional<Batch> Next() override {
    for (; current_ < inputs_.size(); inputs_[current_++].reset()) {
      if (std::optional<Batch> batch = inputs_[current_]->Next()) return batch;
    }
    return std::nullopt;
  }

 private:
  std::vector<std::unique_ptr<BatchSource>> inputs_;
  size_t current_ = 0;
};

}  // namespace

std::unique_ptr<BatchSource> Chained(std::vector<std::unique_ptr<BatchSource>> inputs) {
  return std::make_unique<ChainedStreams>(std::move(inputs));
}

std::unique_ptr<BatchSource> Transformed(std::unique_ptr<BatchSource> input,
                                         std::function<Batch(Batch)> transform) {
  return std::make_unique<MappedStream>(std::move(input),
                                        [transform = std::move(transform)](BatchSource& from) {
                                          std::optional<Batch> batch = from.Next();
                                          if (batch) batch = transform(*std::move(batch));
                                          return batch;
                                        });
}

std::unique_ptr<BatchSource> Filtered(std::unique_ptr<BatchSource> input, ExprPtr predicate) {
  return Transformed(std::move(input), [predicate = std::move(predicate)](const Batch& batch) {
    return RowsWhere(*predicate, batch);
  });
}

std::unique_ptr<BatchSource> Projected(std::unique_ptr<BatchSource> input,
                                       std::vector<ExprPtr> exprs) {
  return Transformed(std::move(input), [exprs = std::move(exprs)](const Batch& batch) {
    Batch result{.rows = batch.rows};
    for (const ExprPtr& expr : exprs) result.columns.push_back(Evaluate(*expr, batch));
    return result;
  });
}

ExprPtr AmongColumns(const ExprPtr& expr, std::span<const ColumnId> columns) {
  return Rewrite(expr, [&](const ExprPtr& node) -> ExprPtr {
    if (node->kind != Expr::Kind::kColumn) return nullptr;
    const auto place = std::ranges::lower_bound(columns, node->id) - columns.begin();
    return MakeColumn(static_cast<ColumnId>(place), node->type);
  });
}

std::unique_ptr<BatchSource> Limited(std::unique_ptr<BatchSource> input, uint64_t offset,
                                     uint64_t count) {
  return std::make_unique<MappedStream>(std::move(input), [=](BatchSource& from) mutable {
    std::optional<Batch> batch = count > 0 ? from.Next() : std::nullopt;
    if (!batch) return batch;
    const size_t skipped = std::min<uint64_t>(offset, batch->rows);
    const size_t taken = std::min<uint64_t>(count, batch->rows - skipped);
    offset -= skipped;
    count -= taken;
    return std::optional(batch->Slice(skipped, taken));
  });
}

}  // namespace colonnade
