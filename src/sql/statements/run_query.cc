#include "sql/statements/run_query.h"

#include <chrono>
#include <optional>
#include <utility>

#include "sql/kernel_path/kernel_path.h"
#include "sql/optimise/rewrite.h"
#include "sql/plan/explain.h"
#include "sql/run/query_run.h"
#include "sql/statements/files.h"
#include "streams/table_splits.h"

namespace colonnade {
namespace {

Query Planned(const Query& analysed, const Settings& settings) {
  return settings.force_duckdb() ? analysed : RewriteQuery(analysed);
}

RunContext ContextOf(SessionState& session) {
  return {{session.resources.pool, session.threads(), session.query_bytes, session.cancel},
          session.duck,
          session.settings.force_duckdb()};
}

QueryInputs ReadTables(const Query& query, SessionState& session) {
  const std::string* split = session.settings.Find(kSplitSetting);
  return ReadInputs(query, session.warehouse, ContextOf(session).scan, FilesOf(session),
                    session.settings.pinned(), split != nullptr ? *split : "");
}

// A damaged mirror can be rebuilt, so a query that meets one starts again, provided that it has
// returned nothing yet and shares its snapshot with no other.
class RunningQuery final : public BatchSource {
 public:
  RunningQuery(Query planned, SessionState& session)
      : session_(session), query_(std::move(planned)) {
    try {
      Restart();
    } catch (const Error& error) {
      if (!TakeSecondChance(error)) throw;
      Restart();
    }
  }

  RunningQuery(Query planned, QueryInputs inputs, SessionState& session)
      : session_(session), query_(std::move(planned)), may_restart_(false) {
    run_.emplace(query_, std::move(inputs), ContextOf(session));
  }

  std::optional<Batch> Next() override {
    session_.cancel.ThrowIfCancelled();
    if (!run_) Fail(ErrorCode::kInvalid, "The query has already failed");
    std::optional<Batch> batch;
    try {
      batch = run_->Next();
    } catch (const Error& error) {
      if (!TakeSecondChance(error)) throw;
      Restart();
      batch = run_->Next();
    }
    may_restart_ = false;
    return batch;
  }

 private:
  void Restart() {
    run_.emplace(query_, ReadTables(query_, session_), ContextOf(session_));
    run_->Start();
  }

  bool TakeSecondChance(const Error& error) {
    if (error.code() != ErrorCode::kDamaged) return false;
    // Discarded in any case, so that the next query succeeds.
    const bool discarded = session_.warehouse.DiscardDamagedMirrors();
    if (!std::exchange(may_restart_, false) || !discarded) return false;
    run_.reset();
    return true;
  }

  SessionState& session_;
  const Query query_;
  std::optional<QueryRun> run_;
  bool may_restart_ = true;
};

}  // namespace

std::unique_ptr<BatchSource> RunQuery(const Query& query, SessionState& session) {
  return std::make_unique<RunningQuery>(Planned(query, session.settings), session);
}

std::vector<std::unique_ptr<BatchSource>> RunQueries(std::span<const Query> queries,
                                                     SessionState& session) {
  std::vector<Query> planned;
  Query all;
  for (const Query& query : queries) {
    const Query& one = planned.emplace_back(Planned(query, session.settings));
    (all.root ? all.subqueries.emplace_back() : all.root) = one.root;
    all.subqueries.insert(all.subqueries.end(), one.subqueries.begin(), one.subqueries.end());
  }
  const QueryInputs inputs = all.root ? ReadTables(all, session) : QueryInputs();
  std::vector<std::unique_ptr<BatchSource>> results;
  results.reserve(planned.size());
  for (Query& query : planned) {
    results.push_back(std::make_unique<RunningQuery>(std::move(query), inputs, session));
  }
  return results;
}

std::vector<std::string> ExplainAnalyzed(const Query& query, SessionState& session) {
  using Clock = std::chrono::steady_clock;
  const auto start = Clock::now();
  const Query planned = Planned(query, session.settings);
  QueryRun run(planned, ReadTables(planned, session), ContextOf(session));
  run.CountRows();
  const auto opened = Clock::now();
  size_t rows = 0;
  while (const std::optional<Batch> batch = run.Next()) rows += batch->rows;
  const auto end = Clock::now();
  std::vector<std::string> lines = ExplainQuery(planned, run.DescribeScans());
  lines.insert(lines.begin(), fmt::format("Engine: {}", run.engines()));
  lines.push_back(fmt::format("Rows: {}", rows));
  const auto add_time = [&](std::string_view label,
                            std::chrono::duration<double, std::milli> took) {
    lines.push_back(fmt::format("{}: {:.2f} ms", label, took.count()));
  };
  add_time("Time to plan and open tables", opened - start);
  add_time("Time in kernels", run.handed_over_at().value_or(end) - opened);
  if (const auto handed_over = run.handed_over_at()) {
    add_time("Time in DuckDB and its scans", end - *handed_over);
  }
  add_time("Time", end - start);
  return lines;
}

std::vector<std::string> ExplainRun(const Query& query, const SessionState& session) {
  const Query planned = Planned(query, session.settings);
  const bool on_kernels = !session.settings.force_duckdb() && KernelsCanRun(*planned.root);
  std::vector<std::string> lines = ExplainQuery(planned);
  lines.insert(lines.begin(), fmt::format("Engine: {}", on_kernels ? "kernels" : "duckdb"));
  return lines;
}

}  // namespace colonnade
