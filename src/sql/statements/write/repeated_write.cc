#include "sql/statements/write/repeated_write.h"

#include <algorithm>
#include <atomic>

#include "sql/statements/run_query.h"
#include "sql/statements/write/change_rows.h"
#include "sql/statements/write/insertion.h"

namespace colonnade {
namespace {

bool SamePartitionClause(const ast::Insert& a, const ast::Insert& b) {
  return std::ranges::equal(a.partition, b.partition, [](const auto& x, const auto& y) {
    return !x.value || ast::SameSyntax(*x.value, *y.value);
  });
}

// Moves the VALUES of `next` to the end of those of `into`, if the one statement then does what the
// two would. Analysing and running many rows costs little more than one.
bool JoinValues(ast::Insert& into, ast::Insert& next) {
  auto* values = std::get_if<ast::Values>(&into.query.body);
  if (values == nullptr || values->rows() >= kBatchRows || !into.query.with.empty() ||
      into.query.limit || !into.query.order_by.empty() || !SamePartitionClause(into, next)) {
    return false;
  }
  auto& more = std::get<ast::Values>(next.query.body);
  for (ast::Values::Cell cell : more.cells) {
    if (cell.kind == ast::Values::Cell::Kind::kExpr) {
      values->exprs.push_back(std::move(more.exprs[cell.number]));
      cell.number = std::ssize(values->exprs) - 1;
    } else if (cell.kind == ast::Values::Cell::Kind::kString) {
      cell.text = values->strings.Add(cell.text);
    }
    values->cells.push_back(cell);
  }
  return true;
}

class RepeatedInsert {
 public:
  explicit RepeatedInsert(SessionState& session) : session_(session) {}

  void Add(const ast::Insert& insert) {
    const AnalysedInsert analysed = AnalyseInsert(insert, session_);
    if (!table_) {
      table_ = analysed.table;
      writer_ = OpenWriter(table_, {}, session_);
    }
    RequireSameTable(*table_, *analysed.table);
    std::atomic<uint64_t> batches = 0;
    // Files get their batches in the order of the calls.
    const size_t threads = table_->location.empty() ? session_.threads() : 1;
    rows_ +=
        ForEachBatch(*RunQuery(analysed.insertion.query, session_), threads, session_,
                     [&](const Batch& rows, uint64_t order) {
                       writer_->Append(Reshape(rows, analysed.insertion.columns), batches_ + order);
                       ++batches;
                     });
    batches_ += batches;
  }

  uint64_t Commit() {
    std::exchange(writer_, nullptr)->Commit();
    Written(table_, rows_, session_);
    return rows_;
  }

 private:
  SessionState& session_;
  std::shared_ptr<const SqlTable> table_;
  std::unique_ptr<TableWriter> writer_;
  uint64_t batches_ = 0;
  uint64_t rows_ = 0;
};

}  // namespace

void RequireRepeatable(const ast::Statement& statement) {
  const auto* insert = std::get_if<ast::Insert>(&statement.body);
  if (insert != nullptr ? insert->overwrite || insert->directory || insert->if_not_exists
                        : !std::holds_alternative<ast::ChangeRows>(statement.body)) {
    Fail(ErrorCode::kUnsupported,
         "Only INSERT INTO, UPDATE, DELETE and MERGE take many rows of parameters");
  }
}

uint64_t RunRepeatedWrite(size_t count, const std::function<ast::Statement(size_t)>& parse,
                          SessionState& session) {
  ast::Statement first = parse(0);
  if (std::holds_alternative<ast::ChangeRows>(first.body)) {
    const auto change = [&](size_t i) { return std::get<ast::ChangeRows>(parse(i).body); };
    return RunChanges(count, change, session);
  }
  RepeatedInsert repeated(session);
  ast::Insert joined = std::get<ast::Insert>(std::move(first.body));
  for (size_t i = 1; i < count; ++i) {
    ast::Insert next = std::get<ast::Insert>(parse(i).body);
    if (JoinValues(joined, next)) continue;
    repeated.Add(joined);
    joined = std::move(next);
  }
  repeated.Add(joined);
  return repeated.Commit();
}

}  // namespace colonnade
