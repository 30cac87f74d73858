#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "duck/engine.h"
#include "sql/plan/inputs.h"
#include "sql/plan/plan.h"

namespace colonnade {

struct RunContext {
  ScanContext scan;
  DuckEngine& duck;
  // Gives DuckDB the query as it is, as a check on the kernels and on the optimiser.
  bool only_duckdb = false;
};

// Runs a query over tables that have been read: on the kernels as far as they reach, and the rest
// in DuckDB. What the context refers to must outlive it.
class QueryRun final : public BatchSource {
 public:
  QueryRun(Query query, QueryInputs inputs, const RunContext& context)
      : context_(context), query_(std::move(query)), inputs_(std::move(inputs)) {}

  // Call before starting, for DescribeScans.
  void CountRows();
  // Optional, since Next starts too. Groups and sorts on the kernels do their work here.
  void Start();
  std::optional<Batch> Next() override;

  // These two tell what has happened so far.
  std::string_view engines() const { return engines_; }
  std::map<const Plan*, std::string> DescribeScans() const;

 private:
  const RunContext context_;
  const Query query_;
  Query rest_;  // What is left after the parts that have been computed.
  QueryInputs inputs_;
  QueryInputs counted_;  // The inputs as they were read, if rows are counted.
  std::string_view engines_;
  std::unique_ptr<BatchSource> rows_;
};

}  // namespace colonnade
