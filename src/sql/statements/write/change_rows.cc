#include "sql/statements/write/change_rows.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <numeric>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "expr/functions.h"
#include "sql/parse/statement_error.h"
#include "sql/statements/constraints.h"
#include "sql/statements/run_query.h"
#include "sql/statements/statements.h"
#include "sql/statements/write/insertion.h"
#include "tables/managed/row_id_set.h"
#include "tables/table_editor.h"

namespace colonnade {
namespace {

using WrittenClause = ast::ChangeRows::Clause;
using ClauseKind = WrittenClause::Kind;

// The query selects the row's id, its place, its old columns if any are needed, and then each
// clause's condition and values.
class ChangeAnalyser {
 public:
  ChangeAnalyser(const ast::ChangeRows& change, SessionState& session)
      : change_(change), session_(session), table_(RequireWritable(change.table, session)) {
    if (!table_->location.empty()) {
      FailAt(change.table.table.offset, ErrorCode::kUnsupported,
             "Changing rows in your files is not supported. Use INSERT OVERWRITE, or copy them to "
             "a managed table");
    }
    // A put can change some cells of a row, but a constraint may need the others.
    reads_old_rows_ =
        std::ranges::count(change.clauses, ClauseKind::kUpdate, &WrittenClause::kind) > 0 &&
        (!table_->mapping || !RowChecks(*table_, session).empty());
  }

  AnalysedChange Analyse() {
    const RowTarget target = TableEditor(session_.warehouse, session_.cancel).Target(*table_);
    std::get<ast::Select>(change_.rows->body).items = SelectList(target);
    AnalysedQuery rows = AnalyseQuery(
        *change_.rows, ContextWith(session_.names().WithTarget(target.table), session_));
    selected_ = std::move(rows.columns);
    next_ = kFirstOldColumn + (reads_old_rows_ ? table_->columns.size() : 0);
    AnalysedChange analysed{table_, std::move(rows.query), kPlaceColumn};
    for (const WrittenClause& clause : change_.clauses) analysed.clauses.push_back(Bind(clause));
    return analysed;
  }

 private:
  static constexpr size_t kPlaceColumn = 1;
  static constexpr size_t kFirstOldColumn = 2;

  std::vector<ast::Select::Item> SelectList(const RowTarget& target) const {
    std::vector<ast::Select::Item> items;
    const auto add_column = [&](size_t column) {
      items.push_back({{.kind = ast::Expr::Kind::kColumn,
                        .offset = change_.alias.offset,
                        .name = target.table->columns[column].name,
                        .qualifiers = {change_.alias.text}}});
    };
    add_column(target.table->columns.size() - 1);
    add_column(target.place_column);
    for (size_t i = 0; reads_old_rows_ && i < table_->columns.size(); ++i) add_column(i);
    for (const WrittenClause& clause : change_.clauses) {
      if (clause.condition) items.push_back({*clause.condition});
      for (const std::optional<ast::Expr>& value : clause.values) {
        if (value) items.push_back({*value});
      }
    }
    return items;
  }

  ExprPtr Selected(size_t position) const { return MakeColumn(position, selected_[position].type); }

  ExprPtr BindCondition(const WrittenClause& clause) {
    ExprPtr side =
        MakeCall(clause.kind == ClauseKind::kInsert ? "isnull" : "isnotnull", {Selected(0)});
    if (!clause.condition) return side;
    const ExprPtr condition = Selected(next_++);
    return At(clause.condition->offset, [&] { return MakeCall("and", {side, condition}); });
  }

  AnalysedChange::Clause Bind(const WrittenClause& clause) {
    AnalysedChange::Clause bound{clause.kind, BindCondition(clause)};
    if (clause.kind == ClauseKind::kDelete) return bound;
    bound.assigned = NamedColumns(*table_, clause.columns);
    if (clause.columns.empty()) {
      bound.assigned.resize(table_->columns.size());
      std::iota(bound.assigned.begin(), bound.assigned.end(), 0);
    }
    RequireValueCount(clause.values.size(), *table_, bound.assigned, clause.offset);
    bound.columns.resize(table_->columns.size());
    for (size_t i = 0; i < bound.assigned.size(); ++i) {
      const size_t column = bound.assigned[i];
      if (clause.kind == ClauseKind::kUpdate) RequireCellColumn(column, clause.columns[i]);
      const std::optional<ast::Expr>& value = clause.values[i];
      bound.columns[column] =
          value ? At(value->offset, [&] { return StoredValue(Selected(next_++), *table_, column); })
                : DefaultValue(*table_, column, session_);
    }
    for (size_t i = 0; i < bound.columns.size(); ++i) {
      if (bound.columns[i]) continue;
      if (clause.kind == ClauseKind::kInsert) {
        bound.columns[i] = DefaultValue(*table_, i, session_);
      } else if (reads_old_rows_) {
        bound.columns[i] = Selected(kFirstOldColumn + i);
      }
    }
    return bound;
  }

  void RequireCellColumn(size_t column, const ast::Name& name) const {
    if (table_->mapping && table_->mapping->columns[column].cell.family.empty()) {
      FailAt(name.offset, ErrorCode::kInvalid,
             "Column '{}' is the row's key or timestamp, which UPDATE cannot set. Insert the new "
             "row, and delete the old",
             name.text);
    }
  }

  const ast::ChangeRows& change_;
  SessionState& session_;
  const std::shared_ptr<const SqlTable> table_;
  bool reads_old_rows_ = false;
  std::vector<Field> selected_;
  size_t next_ = 0;  // The first of selected_ that no clause has taken.
};

// The rows that a repeated statement has changed. Thread-safe.
class ChangedRows {
 public:
  // Takes them as a RowChanger does.
  void Add(const Vector& places, const SqlTable& table) {
    if (table.mapping ? AddKeys(places) : ids_.Add({places.values<int64_t>(), places.size()})) {
      return;
    }
    Fail(ErrorCode::kInvalid,
         "Two rows of parameters change the same row of '{}'. Run them as separate statements",
         table.name.name);
  }

 private:
  // A mapped row's id lasts for only one read.
  bool AddKeys(const Vector& keys) {
    const std::scoped_lock lock(mutex_);
    return std::ranges::all_of(std::span(keys.values<std::string_view>(), keys.size()),
                               [&](std::string_view key) { return keys_.emplace(key).second; });
  }

  RowIdSet ids_;
  std::mutex mutex_;
  absl::flat_hash_set<std::string> keys_;  // Guarded by mutex_.
};

// Sends the rows of a statement's query to their clauses. Make it before they are read, so that
// nobody changes them in between.
class ChangeApplier {
 public:
  ChangeApplier(const SqlTable& table, bool is_repeated, SessionState& session)
      : session_(session),
        checks_(table, session),
        changer_(TableEditor(session.warehouse, session.cancel).ChangeRows(table)) {
    if (session.settings.pinned() != nullptr) {
      Fail(ErrorCode::kInvalid,
           "UPDATE, DELETE and MERGE must read the present rows. First run SET "
           "colonnade.repeatable.read=false");
    }
    if (is_repeated) changed_rows_.emplace();
  }

  void Run(const AnalysedChange& change, bool is_merge) {
    const bool checks_matches =
        is_merge && std::ranges::any_of(change.clauses, [](const AnalysedChange::Clause& clause) {
          return clause.kind != ClauseKind::kInsert;
        });
    RowIdSet matched;
    std::atomic<uint64_t> batches = 0;
    ForEachBatch(*RunQuery(change.query, session_), session_.threads(), session_,
                 [&](const Batch& rows, uint64_t order) {
                   if (checks_matches) RefuseSecondMatch(rows.columns.front(), matched, change);
                   Apply(change, rows, batches_ + order);
                   ++batches;
                 });
    batches_ += batches;
  }

  // Returns the count of rows changed.
  uint64_t Commit() {
    if (changed_ > 0) changer_->Commit();
    changer_.reset();
    return changed_;
  }

 private:
  void Apply(const AnalysedChange& change, const Batch& rows, uint64_t order) {
    std::vector<bool> taken(rows.rows);
    for (size_t i = 0; i < change.clauses.size(); ++i) {
      const AnalysedChange::Clause& clause = change.clauses[i];
      const Vector applies = Evaluate(*clause.applies, rows);
      std::vector<uint32_t> picked;
      for (uint32_t row = 0; row < rows.rows; ++row) {
        if (taken[row] || applies.IsNull(row) || applies.values<int64_t>()[row] == 0) continue;
        taken[row] = true;
        picked.push_back(row);
      }
      if (picked.empty()) continue;
      ApplyClause(change, clause, picked.size() == rows.rows ? rows : rows.Take(picked),
                  order * change.clauses.size() + i);
    }
  }

  static void RefuseSecondMatch(const Vector& ids, RowIdSet& before, const AnalysedChange& change) {
    std::vector<int64_t> matched;
    for (size_t row = 0; row < ids.size(); ++row) {
      if (!ids.IsNull(row)) matched.push_back(ids.values<int64_t>()[row]);
    }
    if (!before.Add(matched)) {
      Fail(ErrorCode::kInvalid,
           "Cardinality violation: a row of '{}' matches more than one row of the source. Make the "
           "source's keys distinct, or ON stricter",
           change.table->name.name);
    }
  }

  void ApplyClause(const AnalysedChange& change, const AnalysedChange::Clause& clause,
                   const Batch& rows, uint64_t order) {
    changed_ += rows.rows;
    const Vector& places = rows.columns[change.place_column];
    if (changed_rows_ && clause.kind != ClauseKind::kInsert)
      changed_rows_->Add(places, *change.table);
    if (clause.kind == ClauseKind::kDelete) {
      changer_->Delete(places, order);
      return;
    }
    const Batch shaped = Reshape(rows, clause.columns);
    checks_.Test(shaped);
    if (clause.kind == ClauseKind::kUpdate) {
      changer_->Update(places, shaped, clause.assigned, order);
    } else {
      changer_->Insert(shaped, order);
    }
  }

  SessionState& session_;
  const RowChecks checks_;
  std::unique_ptr<RowChanger> changer_;
  std::optional<ChangedRows> changed_rows_;
  uint64_t batches_ = 0;
  std::atomic<uint64_t> changed_ = 0;
};

}  // namespace

AnalysedChange AnalyseChange(const ast::ChangeRows& change, SessionState& session) {
  return ChangeAnalyser(change, session).Analyse();
}

Result statements::Run(const ast::ChangeRows& change, SessionState& session) {
  const AnalysedChange analysed = AnalyseChange(change, session);
  ChangeApplier applier(*analysed.table, /*is_repeated=*/false, session);
  applier.Run(analysed, change.is_merge);
  return Written(analysed.table, applier.Commit(), session);
}

uint64_t RunChanges(size_t count, const std::function<ast::ChangeRows(size_t)>& parse,
                    SessionState& session) {
  const std::shared_ptr<const SqlTable> table = AnalyseChange(parse(0), session).table;
  ChangeApplier applier(*table, /*is_repeated=*/count > 1, session);
  for (size_t i = 0; i < count; ++i) {
    const ast::ChangeRows change = parse(i);
    const AnalysedChange analysed = AnalyseChange(change, session);
    RequireSameTable(*table, *analysed.table);
    applier.Run(analysed, change.is_merge);
  }
  return Written(table, applier.Commit(), session).rows_affected.value();
}

}  // namespace colonnade
