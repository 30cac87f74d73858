#include <span>
#include <string>
#include <vector>

#include "sql/parse/literals.h"
#include "sql/parse/names.h"
#include "sql/parse/statement.h"
#include "sql/statements/statements.h"
#include "streams/past_rows.h"

namespace colonnade::statements {
namespace {

using Lines = std::vector<std::string>;

void AddRows(std::vector<std::string>& cells, std::span<const SqlColumn> columns) {
  for (const SqlColumn& column : columns) {
    cells.insert(cells.end(), {column.name, column.type.ToString(), column.comment});
  }
}

// `opening (`, and then an item on each line. Nothing if there are no items.
void AddList(Lines& lines, const std::string& opening, const Lines& items) {
  if (items.empty()) return;
  lines.push_back(opening + " (");
  for (const std::string& item : items) lines.push_back("  " + item + ",");
  lines.back().back() = ')';
}

Lines Definitions(std::span<const SqlColumn> columns) {
  Lines items;
  for (const SqlColumn& column : columns) {
    items.push_back(QuoteName(column.name) + " " + column.type.ToString());
    if (!column.comment.empty()) items.back() += " COMMENT " + QuoteString(column.comment);
  }
  return items;
}

Lines Assignments(const std::map<std::string, std::string>& properties) {
  Lines items;
  for (const auto& [name, value] : properties) {
    items.push_back(QuoteString(name) + "=" + QuoteString(value));
  }
  return items;
}

}  // namespace

Result Run(const ast::Describe& describe, SessionState& session) {
  const auto table = session.names().RequireTable(describe.table);
  const std::span<const SqlColumn> columns = table->columns;
  std::vector<std::string> cells;
  if (!describe.column.empty()) {
    AddRows(cells, columns.subspan(RequireColumn(*table, describe.column.front()), 1));
  } else {
    AddRows(cells, columns);
    if (table->partition_columns > 0) {
      cells.insert(cells.end(), {"", "", "", "# Partition Information", "", "", "# col_name",
                                 "data_type", "comment"});
      AddRows(cells, columns.last(table->partition_columns));
    }
  }
  return TextResult({"col_name", "data_type", "comment"}, cells);
}

Result Run(const ast::ShowCreateTable& show, SessionState& session) {
  const auto table = session.names().RequireTable(show.table);
  const std::string database =
      show.table.database.text.empty() ? "" : QuoteName(table->name.database) + ".";
  Lines lines;
  AddList(lines,
          fmt::format("CREATE {}TABLE {}{}", table->external ? "EXTERNAL " : "", database,
                      QuoteName(table->name.name)),
          Definitions(table->data_columns()));
  if (!table->comment.empty()) lines.push_back("COMMENT " + QuoteString(table->comment));
  AddList(lines, "PARTITIONED BY",
          Definitions(std::span(table->columns).last(table->partition_columns)));
  if (table->mapping) {
    lines.push_back("STORED BY " + QuoteString(ast::kHBaseHandler));
  } else if (!table->serde.empty()) {
    lines.push_back("ROW FORMAT SERDE " + QuoteString(table->serde));
  } else if (!table->serde_properties.empty()) {
    lines.emplace_back("ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe'");
  }
  AddList(lines, "WITH SERDEPROPERTIES", Assignments(table->serde_properties));
  if (!table->stored_as.empty()) lines.push_back("STORED AS " + UpperName(table->stored_as));
  ast::Properties properties = table->properties;
  if (const int64_t seconds = session.names().HistorySeconds(*table)) {
    properties[kHistoryProperty] = std::to_string(seconds);
  }
  AddList(lines, "TBLPROPERTIES", Assignments(properties));
  return TextResult({"createtab_stmt"}, lines);
}

}  // namespace colonnade::statements
