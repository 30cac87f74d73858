// How the rows of a query reach a table's writer.

#include <deque>
#include <mutex>
#include <optional>
#include <utility>

#include "load/prepare.h"
#include "sql/statements/constraints.h"
#include "sql/statements/files.h"
#include "sql/statements/write/insertion.h"

namespace colonnade {
namespace {

// Hands the batches of one source to several threads, with their places in it.
class SharedSource {
 public:
  explicit SharedSource(BatchSource& source) : source_(source) {}

  // Whether there are that many batches to come. Call before the threads start.
  bool HasAtLeast(size_t batches) {
    while (ahead_.size() < batches && ReadAhead()) {
    }
    return ahead_.size() >= batches;
  }

  std::optional<std::pair<Batch, uint64_t>> Next() {
    const std::scoped_lock lock(mutex_);
    if (ahead_.empty() && !ReadAhead()) return std::nullopt;
    Batch batch = std::move(ahead_.front());
    ahead_.pop_front();
    return std::pair(std::move(batch), order_++);
  }

  void Stop() {
    const std::scoped_lock lock(mutex_);
    ended_ = true;
  }

  uint64_t rows() const { return rows_; }

 private:
  bool ReadAhead() {
    // Left set if Next throws, so that no other thread reads the failed source.
    if (std::exchange(ended_, true)) return false;
    std::optional<Batch> batch = source_.Next();
    if (!batch) return false;
    ended_ = false;
    rows_ += batch->rows;
    ahead_.push_back(*std::move(batch));
    return true;
  }

  std::mutex mutex_;  // Guards all that follows.
  BatchSource& source_;
  std::deque<Batch> ahead_;
  uint64_t order_ = 0;
  uint64_t rows_ = 0;
  bool ended_ = false;
};

class CheckingWriter final : public TableWriter {
 public:
  CheckingWriter(std::unique_ptr<TableWriter> writer, RowChecks checks)
      : writer_(std::move(writer)), checks_(std::move(checks)) {}

  void Append(const Batch& rows, uint64_t order) override {
    checks_.Test(rows);
    writer_->Append(rows, order);
  }
  void Commit() override { writer_->Commit(); }

 private:
  const std::unique_ptr<TableWriter> writer_;
  const RowChecks checks_;
};

bool IsOrdered(const ast::Query& query) {
  const auto* compound = std::get_if<ast::Compound>(&query.body);
  return !query.order_by.empty() || std::holds_alternative<ast::Values>(query.body) ||
         (compound != nullptr && compound->operations.empty() && IsOrdered(*compound->first));
}

}  // namespace

std::unique_ptr<TableWriter> OpenWriter(const std::shared_ptr<const SqlTable>& table,
                                        InsertOptions options, SessionState& session) {
  options.checks_constraints = true;
  return WithChecks(table->location.empty()
                        ? session.warehouse.Insert(table, options, session.cancel)
                        : NewExternalWriter(table, options, session),
                    *table, session);
}

std::unique_ptr<TableWriter> WithChecks(std::unique_ptr<TableWriter> writer, const SqlTable& table,
                                        const SessionState& session) {
  RowChecks checks(table, session);
  if (checks.empty()) return writer;
  return std::make_unique<CheckingWriter>(std::move(writer), std::move(checks));
}

uint64_t ForEachBatch(BatchSource& rows, size_t threads, SessionState& session,
                      const std::function<void(const Batch&, uint64_t order)>& take) {
  constexpr size_t kBatchesWorthThreads = 4;
  SharedSource source(rows);
  if (!source.HasAtLeast(kBatchesWorthThreads)) threads = 1;
  session.resources.pool.ForEach(threads, threads, [&](size_t /*index*/, size_t /*worker*/) {
    try {
      while (const auto next = source.Next()) {
        session.cancel.ThrowIfCancelled();
        take(next->first, next->second);
      }
    } catch (...) {
      source.Stop();
      throw;
    }
  });
  return source.rows();
}

Batch Reshape(const Batch& rows, std::span<const ExprPtr> columns) {
  Batch shaped{.rows = rows.rows};
  shaped.columns.reserve(columns.size());
  for (const ExprPtr& column : columns) {
    shaped.columns.push_back(column ? Evaluate(*column, rows) : Vector());
  }
  return shaped;
}

uint64_t AppendRows(BatchSource& rows, const ast::Query& query, std::span<const ExprPtr> columns,
                    const SqlTable& table, TableWriter& writer, SessionState& session) {
  // Files get their batches in the order of the calls.
  const size_t threads = !table.location.empty() && IsOrdered(query) ? 1 : session.threads();
  return ForEachBatch(rows, threads, session, [&](const Batch& batch, uint64_t order) {
    writer.Append(Reshape(batch, columns), order);
  });
}

Result Written(const std::shared_ptr<const SqlTable>& table, uint64_t rows, SessionState& session) {
  Result result{.rows_affected = rows};
  if (rows >= kRowsOfALoad) {
    PrepareForQueries(table, session.warehouse, session.cancel, result.notices);
  }
  return result;
}

}  // namespace colonnade
