#include "sql/statements/run_query.h"

#include <optional>
#include <utility>

#include "sql/duck_path/duck_path.h"
#include "sql/kernel_path/kernel_path.h"
#include "sql/plan/explain.h"
#include "sql/plan/inputs.h"
#include "sql/plan/push_down.h"

namespace colonnade {
namespace {

struct Route {
  Route(const Query& analysed, const Settings& settings)
      : query(settings.force_duckdb() ? analysed : PushDownFilters(analysed)),
        on_kernels(!settings.force_duckdb() && KernelsCanRun(query)) {}

  Query query;
  bool on_kernels;
};

// A damaged mirror can be rebuilt, so a query that meets one starts again, provided that it has
// returned nothing yet.
class RunningQuery final : public BatchSource {
 public:
  RunningQuery(const Query& query, SessionState& session)
      : session_(session),
        route_(query, session.settings),
        context_{session.resources.pool, session.threads(), session.resources.query_bytes(),
                 session.cancel} {
    try {
      Start();
    } catch (const Error& error) {
      if (!TakeSecondChance(error)) throw;
      Start();
    }
  }

  std::optional<Batch> Next() override {
    session_.cancel.ThrowIfCancelled();
    if (!rows_) Fail(ErrorCode::kInvalid, "The query has already failed");
    std::optional<Batch> batch;
    try {
      batch = rows_->Next();
    } catch (const Error& error) {
      if (!TakeSecondChance(error)) throw;
      Start();
      batch = rows_->Next();
    }
    may_restart_ = false;
    return batch;
  }

 private:
  void Start() {
    inputs_ = ReadInputs(route_.query, session_.warehouse, context_);
    rows_ = route_.on_kernels ? RunOnKernels(route_.query, inputs_, context_) : nullptr;
    if (!rows_) rows_ = RunOnDuck(session_.duck, route_.query, inputs_, context_);
  }

  bool TakeSecondChance(const Error& error) {
    if (error.code() != ErrorCode::kDamaged) return false;
    // Discarded in any case, so that the next query succeeds.
    const bool discarded = session_.warehouse.DiscardDamagedMirrors();
    if (!std::exchange(may_restart_, false) || !discarded) return false;
    rows_.reset();
    return true;
  }

  SessionState& session_;
  const Route route_;
  const ScanContext context_;
  QueryInputs inputs_;
  std::unique_ptr<BatchSource> rows_;
  bool may_restart_ = true;
};

}  // namespace

std::unique_ptr<BatchSource> RunQuery(const Query& query, SessionState& session) {
  return std::make_unique<RunningQuery>(query, session);
}

std::vector<std::string> ExplainRun(const Query& query, const SessionState& session) {
  const Route route(query, session.settings);
  std::vector<std::string> lines = ExplainQuery(route.query);
  lines.insert(lines.begin(), fmt::format("Engine: {}", route.on_kernels ? "kernels" : "duckdb"));
  return lines;
}

}  // namespace colonnade
