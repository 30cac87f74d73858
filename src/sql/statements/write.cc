#include <algorithm>

#include "sql/parse/statement_error.h"
#include "sql/statements/insertion.h"
#include "sql/statements/partition_spec.h"
#include "sql/statements/run_query.h"
#include "sql/statements/statements.h"

namespace colonnade::statements {

Result Run(const ast::Insert& insert, SessionState& session) {
  const auto [table, options, insertion] = AnalyseInsert(insert, session);
  if (insert.if_not_exists) {
    if (!options.partition) {
      Fail(ErrorCode::kInvalid, "IF NOT EXISTS needs a PARTITION clause that gives every value");
    }
    if (std::ranges::count(session.warehouse.ListPartitions(*table), *options.partition,
                           &PartitionEntry::values) > 0) {
      return {.rows_affected = 0};
    }
  }
  const auto rows = RunQuery(insertion.query, session);
  const auto writer = OpenWriter(table, options, session);
  return Written(table, WriteRows(*rows, insertion.columns, *writer, session), session);
}

Result Run(const ast::Truncate& truncate, SessionState& session) {
  const auto table = session.names().RequireTable(truncate.table, Right::kWrite);
  const size_t offset = truncate.table.table.offset;
  if (table->view || !table->location.empty()) {
    FailAt(offset, ErrorCode::kInvalid, "'{}' is {}", table->name.name,
           table->view ? "a view, which holds no rows"
                       : "a table over files, which TRUNCATE never deletes");
  }
  const PartitionSpec spec(truncate.partition, *table, session.analysis_context());
  if (!table->mapping) {
    session.warehouse.ChangePartitions(*table, {.truncate = spec.Require(session.warehouse)},
                                       session.cancel);
  } else if (table->OwnsWideTable() || truncate.force) {
    session.names().RequireRight(Right::kAdmin, *table);
    session.warehouse.admin().Truncate(table->mapping->wide_table);
  } else {
    FailAt(offset, ErrorCode::kInvalid,
           "Table '{}' is EXTERNAL, so the wide table is not its own. To empty that, add FORCE",
           table->name.name);
  }
  return {};
}

}  // namespace colonnade::statements
