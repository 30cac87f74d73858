#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "sql/plan/plan.h"
#include "sql/statements/session_state.h"

namespace colonnade {

// Starts an analysed query, on the kernels if they can run it and otherwise in DuckDB. It reads
// its tables as they are now. The session must outlive the result.
std::unique_ptr<BatchSource> RunQuery(const Query& query, SessionState& session);

// Reads the tables of all the queries at one snapshot, now. Each starts to run when it is first
// read.
std::vector<std::unique_ptr<BatchSource>> RunQueries(std::span<const Query> queries,
                                                     SessionState& session);

// Runs the query, drops its rows, and returns its plan with the paths taken and what each scan
// read.
std::vector<std::string> ExplainAnalyzed(const Query& query, SessionState& session);

// The path that RunQuery would choose, and then the plan that it would run.
std::vector<std::string> ExplainRun(const Query& query, const SessionState& session);

}  // namespace colonnade
