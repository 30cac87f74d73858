#pragma once

#include <span>
#include <string>
#include <vector>

#include "sql/parse/statement.h"
#include "sql/statements/session_state.h"

namespace colonnade {

// The NOT NULL and CHECK constraints that a table enforces.
class RowChecks {
 public:
  RowChecks(const SqlTable& table, const SessionState& session);

  bool empty() const { return checks_.empty(); }
  // Throws kInvalid, naming the constraint and the values, if a row breaks one. Thread-safe.
  void Test(const Batch& rows) const;

 private:
  struct Check {
    ExprPtr broken;
    std::string label;
    std::vector<std::pair<ColumnId, std::string>> columns;  // With their names.
  };

  std::vector<Type> types_;
  std::vector<Check> checks_;
};

// What the column gets when a statement gives it no value: its DEFAULT, or NULL.
ExprPtr DefaultValue(const SqlTable& table, size_t column, const SessionState& session);

// Checks, names and adds them. A column's new DEFAULT or NOT NULL replaces its old one.
void AddConstraints(SqlTable& table, std::span<const ast::ConstraintDefinition> definitions,
                    const SessionState& session, std::vector<std::string>& notices);

void RenameInConstraints(SqlTable& table, const std::string& from, const std::string& to);

// After a change of columns: drops the DEFAULT and NOT NULL of those that are gone, and throws if
// another constraint no longer fits.
void RefitConstraints(SqlTable& table, const SessionState& session);

// Whether it is a DEFAULT or a NOT NULL, which are written after their column.
bool BelongsToColumn(const Constraint& constraint);

// As CREATE TABLE takes it.
std::string ConstraintText(const Constraint& constraint);

}  // namespace colonnade
