#include "sql/run/query_run.h"

#include <set>

#include "sql/duck_path/duck_path.h"
#include "sql/kernel_path/kernel_path.h"
#include "sql/optimise/early_grouping.h"
#include "sql/optimise/join_filters.h"
#include "sql/optimise/kernel_parts.h"
#include "sql/optimise/rank_filters.h"
#include "sql/plan/plan_walk.h"

namespace colonnade {
namespace {

std::set<const Plan*> ScansOf(const Query& query) {
  std::set<const Plan*> scans;
  ForEachStep(query, [&](const Plan& plan) {
    if (IsAnyOf<ScanStep>(plan)) scans.insert(&plan);
  });
  return scans;
}

}  // namespace

void QueryRun::CountRows() {
  for (auto& [plan, input] : inputs_) {
    if (auto* scan = std::get_if<ScanSource>(&input)) {
      scan->counters = std::make_shared<ScanCounters>();
    }
  }
  counted_ = inputs_;
}

void QueryRun::Start() {
  rest_ = query_;
  DistinctCounts counts;
  if (!context_.only_duckdb) {
    ApplyRankFilters(rest_, inputs_, context_.scan);
    if (!KernelsCanRun(*rest_.root)) rest_ = RunKernelParts(rest_, inputs_, context_.scan);
    if (KernelsCanRun(*rest_.root)) rows_ = RunOnKernels(*rest_.root, inputs_, context_.scan);
    engines_ = "kernels";
    if (rows_) return;
    counts = ApplyJoinFilters(rest_, inputs_, context_.scan);
    rest_ = GroupBeforeJoins(rest_, inputs_, context_.scan);
  }
  QueryInputs inputs = inputs_;
  if (!context_.only_duckdb) {
    for (const Plan* scan : ScansOf(rest_)) UseIndexes(inputs.at(scan), context_.scan);
  }
  engines_ = ScansOf(rest_) == ScansOf(query_) ? "duckdb" : "kernels and duckdb";
  handed_over_at_ = Time::clock::now();
  rows_ = RunOnDuck(context_.duck, rest_, inputs, counts, !context_.only_duckdb, context_.scan);
}

std::optional<Batch> QueryRun::Next() {
  if (!rows_) Start();
  return rows_->Next();
}

std::map<const Plan*, std::string> QueryRun::DescribeScans() const {
  const std::set<const Plan*> left = ScansOf(rest_);
  std::map<const Plan*, std::string> notes;
  for (const auto& [plan, input] : counted_) {
    const auto* before = std::get_if<ScanSource>(&input);
    if (before == nullptr) continue;
    const size_t stored = before->table->LiveRows();
    const size_t read = before->counters->rows_read;
    std::string& note = notes[plan];
    if (before->counters->by_index) {
      note = fmt::format("{} rows, {} found by index", stored, read);
      continue;
    }
    note = fmt::format("{} rows, {} pruned, ", stored, stored - std::min(read, stored));
    const auto& after = std::get<ScanSource>(inputs_.at(plan));
    note += after.table == before->table
                ? fmt::format("{} kept", before->counters->rows_passed.load())
                : fmt::format("{} kept for the {}", after.table->LiveRows(),
                              before->counters->by_rank ? "window" : "join");
    if (!left.contains(plan)) note += ", condensed by the kernels";
  }
  return notes;
}

}  // namespace colonnade
