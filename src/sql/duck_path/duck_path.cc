#include "sql/duck_path/duck_path.h"

#include "sql/duck_path/translate.h"

namespace colonnade {

std::unique_ptr<BatchSource> RunOnDuck(DuckEngine& engine, const Query& query,
                                       const QueryInputs& inputs, const DistinctCounts& counts,
                                       bool spares_small_joins, const ScanContext& context) {
  return RunDuckQuery(engine, TranslateForDuck(query, inputs, counts, spares_small_joins),
                      context.cancel);
}

}  // namespace colonnade
