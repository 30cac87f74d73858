#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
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
  using Time = std::chrono::steady_clock::time_point;

  QueryRun(Query query, QueryInputs inputs, const RunContext& context)
      : context_(context), query_(std::move(query)), inputs_(std::move(inputs)) {}

  // Call before starting, for DescribeScans.
  void CountRows();
  // Optional, since Next starts too. Groups and sorts on the kernels do their work here.
  void Start();
  std::optional<Batch> Next() override;

  // These tell what has happened so far.
  std::string_view engines() const { return engines_; }
  // When DuckDB took over.
  std::optional<Time> handed_over_at() const { return handed_over_at_; }
  std::map<const Plan*, std::string> DescribeScans() const;

 private:
  const RunContext context_;
  const Query query_;
  Query rest_;  // What is left after the parts that have been computed.
  QueryInputs inputs_;
  QueryInputs counted_;  // The inputs as they were read, if rows are counted.
  std::string_view engines_;
  std::optional<Time> handed_over_at_;
  std::unique_ptr<BatchSource> rows_;
};

}  // namespace colonnade
