#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sql/plan/plan.h"
#include "sql/statements/session_state.h"

namespace colonnade {

// Starts an analysed query, on the kernels if they can run it and otherwise in DuckDB. It reads
// its tables as they are now. The session must outlive the result.
std::unique_ptr<BatchSource> RunQuery(const Query& query, SessionState& session);

// The path that RunQuery would choose, and then the plan that it would run.
std::vector<std::string> ExplainRun(const Query& query, const SessionState& session);

}  // namespace colonnade
