#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/cancel.h"
#include "duck/engine.h"
#include "expr/aggregates.h"
#include "expr/expr.h"
#include "scan/column_summary.h"
#include "scan/row_scan.h"

namespace colonnade {

// DuckDB is shown only how values lie in memory, so that none of its own rules for casts, text
// or time can apply. Returns BOOLEAN, BIGINT, DOUBLE, HUGEINT or BLOB.
std::string DuckTypeName(const Type& type);

struct DuckTable {
  std::vector<Type> types;
  size_t estimated_rows = 0;
  // Takes a column's position. Empty if nothing is known.
  std::function<ColumnSummary(ColumnId)> summarise;
  // Starts a scan with these outputs, which name columns by position. May be called on any
  // thread, and more than once.
  std::function<std::unique_ptr<SharedScan>(std::vector<ExprPtr> outputs)> open;
};

struct DuckFunction {
  std::vector<Type> parameters;
  ExprPtr body;  // Names the parameters as columns, by position.
};

// SQL in DuckDB's dialect, and what it reaches of ours:
//   colonnade_scan(i)          tables[i], in order, after a first column that is always TRUE
//   colonnade_call(i, args...) functions[i]
//   colonnade_aggregate(i, x)  aggregates[i]
//   colonnade_elements(i, outer, array)  the elements of a value of type arrays[i]
struct DuckQuery {
  std::string sql;
  std::vector<DuckTable> tables;
  std::vector<DuckFunction> functions;
  std::vector<Aggregate> aggregates;
  std::vector<Type> arrays;
  std::vector<Type> result_types;  // Of the first columns. Any others are dropped.
};

// Streams the result. What a table or function throws comes out unchanged, and DuckDB's own
// failures as Error. The engine and the token must outlive the stream.
std::unique_ptr<BatchSource> RunDuckQuery(DuckEngine& engine, DuckQuery query,
                                          const CancelToken& cancel);

}  // namespace colonnade
