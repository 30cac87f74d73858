// SHOW CREATE, whose text can always be run again.

#include <algorithm>
#include <ranges>
#include <span>
#include <string>
#include <vector>

#include "sql/parse/literals.h"
#include "sql/parse/names.h"
#include "sql/parse/parser.h"
#include "sql/statements/constraints.h"
#include "sql/statements/define/define_table.h"
#include "sql/statements/statements.h"

namespace colonnade::statements {
namespace {

using Lines = std::vector<std::string>;

// `opening (`, and then an item on each line. Nothing if there are no items.
void AddList(Lines& lines, const std::string& opening, const Lines& items) {
  if (items.empty()) return;
  lines.push_back(opening + " (");
  for (const std::string& item : items) lines.push_back("  " + item + ",");
  lines.back().back() = ')';
}

void AddComment(Lines& lines, const std::string& comment) {
  if (!comment.empty()) lines.push_back("COMMENT " + QuoteString(comment));
}

Lines Assignments(const ast::Properties& properties) {
  Lines items;
  for (const auto& [name, value] : properties) {
    items.push_back(QuoteString(name) + "=" + QuoteString(value));
  }
  return items;
}

void AddTableProperties(Lines& lines, const SqlTable& table, const SessionState& session) {
  ast::Properties properties = PropertiesOf(table, session);
  properties.erase("comment");
  properties.erase("EXTERNAL");
  AddList(lines, "TBLPROPERTIES", Assignments(properties));
}

Lines Definitions(const SqlTable& table, std::span<const SqlColumn> columns) {
  Lines items;
  for (const SqlColumn& column : columns) {
    std::string& item = items.emplace_back(QuoteName(column.name));
    if (!table.view) item += " " + column.type.ToString();
    for (const Constraint& constraint : table.constraints) {
      if (BelongsToColumn(constraint) && SameName(constraint.columns.front(), column.name)) {
        item += " " + ConstraintText(constraint);
      }
    }
    if (!column.comment.empty()) item += " COMMENT " + QuoteString(column.comment);
  }
  return items;
}

// Whether a foreign key's parent is still as the key describes it, so that it can be declared.
bool ParentFits(const Constraint& key, const SqlTable& table, const SessionState& session) {
  const TableName name{key.parent_database, key.parent_table};
  if (name == table.name || !session.access.Allows(Right::kRead, name.database)) return true;
  const auto parent = session.warehouse.MatchTable(name);
  return parent && std::ranges::all_of(key.parent_columns, [&](const std::string& column) {
           return std::ranges::count(parent->columns, column, &SqlColumn::name) > 0;
         });
}

Lines TableText(const SqlTable& table, const std::string& name, const SessionState& session) {
  Lines items = Definitions(table, table.data_columns());
  for (const Constraint& constraint : table.constraints) {
    if (BelongsToColumn(constraint)) continue;
    if (constraint.kind != Constraint::Kind::kForeignKey ||
        ParentFits(constraint, table, session)) {
      items.push_back(ConstraintText(constraint));
    }
  }
  Lines lines;
  AddList(lines,
          fmt::format("CREATE {}{}TABLE {}", table.session != 0 ? "TEMPORARY " : "",
                      table.external ? "EXTERNAL " : "", name),
          items);
  AddComment(lines, table.comment);
  AddList(lines, "PARTITIONED BY",
          Definitions(table, std::span(table.columns).last(table.partition_columns)));
  if (table.mapping) {
    lines.push_back("STORED BY " + QuoteString(ast::kHBaseHandler));
  } else if (!table.serde.empty()) {
    lines.push_back("ROW FORMAT SERDE " + QuoteString(table.serde));
  } else if (!table.serde_properties.empty()) {
    lines.emplace_back("ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe'");
  }
  AddList(lines, "WITH SERDEPROPERTIES", Assignments(table.serde_properties));
  if (!table.stored_as.empty()) lines.push_back("STORED AS " + UpperName(table.stored_as));
  if (!table.location.empty()) lines.push_back("LOCATION " + QuoteString(table.location));
  AddTableProperties(lines, table, session);
  return lines;
}

// Whether a `*` in the query now stands for more columns than the view has.
bool HasGainedColumns(const ViewDefinition& view, const SessionState& session) try {
  const ast::Statement statement = ParseStatement(view.query);
  return AnalyseQuery(std::get<ast::Query>(statement.body), {session.names().In(view.database)})
             .columns.size() > view.query_columns.size();
} catch (const Error&) {
  // Its tables are gone, and whoever wants to mend it needs its text.
  return false;
}

Lines ViewText(const SqlTable& table, const std::string& name, const SessionState& session) {
  const ViewDefinition& view = table.view.value();
  Lines lines;
  AddList(lines, fmt::format("CREATE {}VIEW {}", view.materialized ? "MATERIALIZED " : "", name),
          Definitions(table, table.columns));
  AddComment(lines, table.comment);
  Lines partition_names;
  for (const SqlColumn& column : std::span(table.columns).last(table.partition_columns)) {
    partition_names.push_back(QuoteName(column.name));
  }
  AddList(lines, "PARTITIONED ON", partition_names);
  AddTableProperties(lines, table, session);

  std::string query = view.query;
  if (HasGainedColumns(view, session)) {
    std::string list;
    for (const std::string& column : view.query_columns) {
      list += (list.empty() ? "" : ", ") + QuoteName(column);
    }
    query = fmt::format("SELECT {} FROM ({}) original", list, query);
  }
  query.insert(0, "AS ");
  for (const auto line : std::views::split(query, '\n'))
    lines.emplace_back(line.begin(), line.end());
  return lines;
}

}  // namespace

Result Run(const ast::ShowCreateTable& show, SessionState& session) {
  const auto table = session.names().RequireTable(show.table);
  // A view's query finds its tables in the database that was current when it was made.
  const bool elsewhere = table->view && table->view->database != session.current_database;
  std::string name = QuoteName(table->name.name);
  if (elsewhere || !show.table.database.text.empty()) {
    name.insert(0, QuoteName(table->name.database) + ".");
  }
  Lines lines = table->view ? ViewText(*table, name, session) : TableText(*table, name, session);
  if (elsewhere)
    lines.insert(lines.begin(), fmt::format("USE {};", QuoteName(table->view->database)));
  return TextResult({"createtab_stmt"}, lines);
}

Result Run(const ast::ShowCreateDatabase& show, SessionState& session) {
  const std::string name = session.names().RequireDatabase(show.database);
  const DatabaseInfo info = session.warehouse.DescribeDatabase(name);
  Lines lines = {"CREATE DATABASE " + QuoteName(name)};
  AddComment(lines, info.comment);
  AddList(lines, "WITH DBPROPERTIES", Assignments(info.properties));
  return TextResult({"createdb_stmt"}, lines);
}

}  // namespace colonnade::statements
