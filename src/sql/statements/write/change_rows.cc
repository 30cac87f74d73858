#include "sql/statements/write/change_rows.h"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <utility>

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

// Sends the query's rows to their clauses. Thread-safe.
class ChangeApplier {
 public:
  ChangeApplier(const AnalysedChange& change, bool is_merge, SessionState& session)
      : change_(change),
        checks_(*change.table, session),
        checks_matches_(is_merge && std::ranges::any_of(change.clauses,
                                                        [](const AnalysedChange::Clause& clause) {
                                                          return clause.kind != ClauseKind::kInsert;
                                                        })),
        changer_(TableEditor(session.warehouse, session.cancel).ChangeRows(*change.table)) {}

  void Apply(const Batch& rows, uint64_t order) {
    if (checks_matches_) RefuseSecondMatch(rows.columns.front());
    std::vector<bool> taken(rows.rows);
    for (size_t i = 0; i < change_.clauses.size(); ++i) {
      const AnalysedChange::Clause& clause = change_.clauses[i];
      const Vector applies = Evaluate(*clause.applies, rows);
      std::vector<uint32_t> picked;
      for (uint32_t row = 0; row < rows.rows; ++row) {
        if (taken[row] || applies.IsNull(row) || applies.values<int64_t>()[row] == 0) continue;
        taken[row] = true;
        picked.push_back(row);
      }
      if (picked.empty()) continue;
      ApplyClause(clause, picked.size() == rows.rows ? rows : rows.Take(picked),
                  order * change_.clauses.size() + i);
    }
  }

  // Returns the count of rows changed.
  uint64_t Commit() {
    if (changed_ > 0) changer_->Commit();
    changer_.reset();
    return changed_;
  }

 private:
  void RefuseSecondMatch(const Vector& ids) {
    std::vector<int64_t> matched;
    for (size_t row = 0; row < ids.size(); ++row) {
      if (!ids.IsNull(row)) matched.push_back(ids.values<int64_t>()[row]);
    }
    if (!matched_.Add(matched)) {
      Fail(ErrorCode::kInvalid,
           "Cardinality violation: a row of '{}' matches more than one row of the source. Make the "
           "source's keys distinct, or ON stricter",
           change_.table->name.name);
    }
  }

  void ApplyClause(const AnalysedChange::Clause& clause, const Batch& rows, uint64_t order) {
    changed_ += rows.rows;
    const Vector& places = rows.columns[change_.place_column];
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

  const AnalysedChange& change_;
  const RowChecks checks_;
  const bool checks_matches_;
  std::unique_ptr<RowChanger> changer_;
  RowIdSet matched_;
  std::atomic<uint64_t> changed_ = 0;
};

}  // namespace

AnalysedChange AnalyseChange(const ast::ChangeRows& change, SessionState& session) {
  return ChangeAnalyser(change, session).Analyse();
}

Result statements::Run(const ast::ChangeRows& change, SessionState& session) {
  const AnalysedChange analysed = AnalyseChange(change, session);
  // Made before the rows are read, so that nobody changes them in between.
  ChangeApplier applier(analysed, change.is_merge, session);
  ForEachBatch(*RunQuery(analysed.query, session), session.threads(), session,
               [&](const Batch& rows, uint64_t order) { applier.Apply(rows, order); });
  return Written(analysed.table, applier.Commit(), session);
}

}  // namespace colonnade
