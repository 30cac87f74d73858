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

}  // namespace

std::unique_ptr<BatchSource> Filtered(std::unique_ptr<BatchSource> input, ExprPtr predicate) {
  return std::make_unique<MappedStream>(std::move(input),
                                        [predicate = std::move(predicate)](BatchSource& from) {
                                          std::optional<Batch> batch = from.Next();
                                          return batch ? RowsWhere(*predicate, *batch) : batch;
                                        });
}

std::unique_ptr<BatchSource> Projected(std::unique_ptr<BatchSource> input,
                                       std::vector<ExprPtr> exprs) {
  return std::make_unique<MappedStream>(std::move(input),
                                        [exprs = std::move(exprs)](BatchSource& from) {
                                          std::optional<Batch> batch = from.Next();
                                          if (!batch) return batch;
                                          Batch result{.rows = batch->rows};
                                          for (const ExprPtr& expr : exprs)
                                            result.columns.push_back(Evaluate(*expr, *batch));
                                          return std::optional(std::move(result));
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
