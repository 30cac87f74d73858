#include "sql/statements/insertion.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <deque>
#include <mutex>
#include <optional>
#include <utility>

#include "expr/functions.h"
#include "load/prepare.h"
#include "sql/parse/statement_error.h"
#include "sql/statements/files.h"
#include "sql/statements/partition_spec.h"
#include "types/cast.h"

namespace colonnade {
namespace {

// The positions of the columns that the query fills, in the query's order.
std::vector<size_t> TargetColumns(const ast::Insert& insert, const SqlTable& table,
                                  const PartitionSpec& partition) {
  const size_t data_columns = table.data_columns().size();
  std::vector<bool> filled(table.columns.size());
  for (size_t i = data_columns; i < filled.size(); ++i) {
    filled[i] = partition.values()[i - data_columns].has_value();
  }
  std::vector<size_t> targets;
  for (const ast::Name& name : insert.columns) {
    targets.push_back(RequireColumn(table, name));
    if (filled[targets.back()]) {
      FailAt(name.offset, ErrorCode::kInvalid, "Column '{}' is given two values", name.text);
    }
    filled[targets.back()] = true;
  }
  // Dynamic partition columns come last, unless the list places them.
  for (size_t i = insert.columns.empty() ? 0 : data_columns; i < filled.size(); ++i) {
    if (!filled[i]) targets.push_back(i);
  }
  return targets;
}

[[noreturn]] void FailOnColumnCount(const ast::Insert& insert, const SqlTable& table,
                                    const std::vector<size_t>& targets, size_t given) {
  std::vector<std::string_view> names;
  names.reserve(targets.size());
  for (const size_t target : targets) names.emplace_back(table.columns[target].name);
  FailAt(insert.query.offset, ErrorCode::kInvalid,
         "Each row has {} value{}, but table '{}' needs {}: {:.500}", given, given == 1 ? "" : "s",
         table.name.name, targets.size(), fmt::to_string(fmt::join(names, ", ")));
}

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

}  // namespace

AnalysedInsert AnalyseInsert(const ast::Insert& insert, const SessionState& session) {
  const AnalysisContext context = session.analysis_context();
  if (insert.directory)
    FailUnsupported(insert.directory->path.offset, "INSERT OVERWRITE DIRECTORY");
  const std::shared_ptr<const SqlTable> table =
      context.names.RequireTable(insert.table, Right::kWrite);
  const PartitionSpec partition(insert.partition, *table, context);
  const std::vector<size_t> targets = TargetColumns(insert, *table, partition);
  std::vector<Type> types;
  types.reserve(targets.size());
  for (const size_t target : targets) types.push_back(table->columns[target].type);
  AnalysedQuery source = AnalyseQuery(insert.query, context, types);
  if (source.columns.size() != targets.size()) {
    FailOnColumnCount(insert, *table, targets, source.columns.size());
  }

  std::vector<ExprPtr> columns(table->columns.size());
  for (ColumnId i = 0; i < targets.size(); ++i) {
    columns[targets[i]] = At(insert.query.offset, [&] {
      return StoredValue(MakeColumn(i, source.columns[i].type), *table, targets[i]);
    });
  }
  const size_t data_columns = table->data_columns().size();
  for (size_t i = 0; i < columns.size(); ++i) {
    if (columns[i]) continue;
    const Value value =
        i < data_columns ? Value() : partition.values()[i - data_columns].value_or(Value());
    columns[i] = MakeConstant(value, table->columns[i].type);
  }
  return {table,
          {.overwrite = insert.overwrite, .partition = partition.Whole()},
          {std::move(source.query), std::move(columns)}};
}

ExprPtr StoredValue(ExprPtr value, const SqlTable& table, size_t column) {
  const Type& type = table.columns[column].type;
  if (!CanCast(value->type, type)) {
    Fail(ErrorCode::kInvalid, "Column '{}' is {}, and a value of type {} cannot become that",
         table.columns[column].name, type.ToString(), value->type.ToString());
  }
  value = MakeCast(std::move(value), type);
  if (column < table.data_columns().size() || !type.is_text()) return value;
  // Hive has one partition for both NULL and the empty string.
  const ExprPtr is_empty = MakeCall("=", {value, MakeConstant(std::string(), type)});
  return MakeCast(MakeCall("case", {is_empty, MakeConstant({}, type), value}), type);
}

std::unique_ptr<TableWriter> OpenWriter(const std::shared_ptr<const SqlTable>& table,
                                        InsertOptions options, SessionState& session) {
  if (!table->location.empty()) return NewExternalWriter(table, options, session);
  return session.warehouse.Insert(table, options, session.cancel);
}

uint64_t WriteRows(BatchSource& rows, const std::vector<ExprPtr>& columns, TableWriter& writer,
                   SessionState& session) {
  constexpr size_t kBatchesWorthThreads = 4;
  SharedSource source(rows);
  const size_t threads = source.HasAtLeast(kBatchesWorthThreads) ? session.threads() : 1;
  session.resources.pool.ForEach(threads, threads, [&](size_t /*index*/, size_t /*worker*/) {
    try {
      while (const auto next = source.Next()) {
        session.cancel.ThrowIfCancelled();
        const auto& [batch, order] = *next;
        Batch shaped{.rows = batch.rows};
        shaped.columns.reserve(columns.size());
        for (const ExprPtr& column : columns) shaped.columns.push_back(Evaluate(*column, batch));
        writer.Append(shaped, order);
      }
    } catch (...) {
      source.Stop();
      throw;
    }
  });
  writer.Commit();
  return source.rows();
}

Result Written(const std::shared_ptr<const SqlTable>& table, uint64_t rows, SessionState& session) {
  Result result{.rows_affected = rows};
  if (rows >= kRowsOfALoad) {
    PrepareForQueries(table, session.warehouse, session.cancel, result.notices);
  }
  return result;
}

}  // namespace colonnade
