// CREATE and DROP of databases, views and macros, and DROP TABLE.

#include <algorithm>
#include <utility>

#include "expr/functions.h"
#include "sql/parse/statement_error.h"
#include "sql/statements/define/define_table.h"
#include "sql/statements/statements.h"
#include "sql/statements/write/insertion.h"
#include "tables/table_editor.h"

namespace colonnade::statements {
namespace {

// As in Hive, a generated name that is also another column's alias goes to the column at its place.
std::string ViewColumnName(const std::vector<Field>& fields, size_t column) {
  const std::string& name = fields[column].name;
  const bool clashes = name.starts_with("_c") && std::ranges::count(fields, name, &Field::name) > 1;
  return clashes ? fmt::format("_c{}", column) : name;
}

// Sets the view's query and columns. `old` is the view that it replaces, or nullptr.
void DefineView(SqlTable& view, const ast::CreateView& create, const SqlTable* old,
                const SessionState& session) {
  const NameLookup names = session.names().In(session.current_database);
  const std::vector<Field> fields =
      AnalyseQuery(create.query,
                   ContextWith(old != nullptr ? names.Replacing(*old) : names, session))
          .columns;
  if (!create.columns.empty() && create.columns.size() != fields.size()) {
    FailAt(create.columns.front().name.offset, ErrorCode::kInvalid,
           "There are {} names for {} columns", create.columns.size(), fields.size());
  }
  view.view = {.query = create.text,
               .database = session.current_database,
               .materialized = create.materialized || (view.view && view.view->materialized)};
  std::vector<ast::ColumnDefinition> columns = create.columns;
  for (size_t i = 0; i < fields.size(); ++i) {
    if (i == columns.size()) columns.push_back({{ViewColumnName(fields, i), create.query.offset}});
    columns[i].type = fields[i].type;
    view.view->query_columns.push_back(fields[i].name);
  }
  view.columns.clear();
  AppendColumns(view, columns);

  // A materialized view's partitions would only place its rows.
  view.partition_columns = create.materialized ? 0 : create.partition_columns.size();
  for (size_t i = 0; i < view.partition_columns; ++i) {
    const ast::Name& name = create.partition_columns[i];
    if (RequireColumn(view, name) + view.partition_columns != columns.size() + i) {
      FailAt(name.offset, ErrorCode::kInvalid,
             "PARTITIONED ON must list the view's last columns, in their order");
    }
  }
}

void RequireSamePartitionColumns(const SqlTable& old, const SqlTable& view,
                                 const SessionState& session) {
  const auto partition_fields = [](const SqlTable& table) {
    return FieldsOf(std::span(table.columns).last(table.partition_columns));
  };
  if (partition_fields(old) != partition_fields(view) &&
      !session.warehouse.ListPartitions(old).empty()) {
    Fail(ErrorCode::kInvalid, "View '{}' has partitions on other columns. Drop them first",
         old.name.name);
  }
}

}  // namespace

Result Run(const ast::CreateDatabase& create, SessionState& session) {
  session.access.Require(Right::kAdmin, create.name.text);
  if (session.names().FindDatabase(create.name)) {
    if (create.if_not_exists) return {};
    FailAt(create.name.offset, ErrorCode::kAlreadyExists, "Database '{}' already exists",
           create.name.text);
  }
  At(create.name.offset, [&] {
    session.warehouse.CreateDatabase(create.name.text, {create.comment, create.properties});
  });
  return {};
}

Result Run(const ast::AlterDatabase& alter, SessionState& session) {
  session.warehouse.AlterDatabase(session.names().RequireDatabase(alter.name, Right::kAdmin),
                                  [&](DatabaseInfo& info) {
                                    for (const auto& [name, value] : alter.properties) {
                                      info.properties[name] = value;
                                    }
                                  });
  return {};
}

Result Run(const ast::DropDatabase& drop, SessionState& session) {
  const NameLookup names = session.names();
  if (drop.if_exists && !names.FindDatabase(drop.name)) return {};
  const std::string database = names.RequireDatabase(drop.name, Right::kAdmin);
  At(drop.name.offset, [&] {
    // Its tables, and those of the databases within it, may own wide tables elsewhere.
    for (const std::string& within : session.warehouse.ListDatabases()) {
      if (within != database && !within.starts_with(database + '/')) continue;
      for (const std::string& name : session.warehouse.ListTables(within)) {
        const auto table = session.warehouse.FindTable({within, name});
        if (table && table->OwnsWideTable()) names.RequireRight(Right::kAdmin, *table);
      }
    }
    const SessionId own = session.own.temporary ? session.own.temporary->id() : 0;
    const auto temporary =
        own == 0 ? std::vector<std::string>() : session.warehouse.ListTables(database, own);
    if (!drop.cascade && !temporary.empty()) {
      Fail(ErrorCode::kInvalid,
           "Database '{}' has temporary tables. Drop them first, or add CASCADE", database);
    }
    session.warehouse.DropDatabase(database, drop.cascade);
    for (const std::string& name : temporary) session.warehouse.DropTable({database, name}, own);
  });
  return {};
}

Result Run(const ast::CreateView& create, SessionState& session) {
  using Mode = ast::CreateView::Mode;
  const NameLookup names = session.names().In(session.current_database);
  const ast::Name& name = create.name.table;
  const std::string database = names.RequireDatabase(create.name.database, Right::kAdmin);
  const auto old =
      create.mode == Mode::kAlter ? names.RequireTable(create.name) : names.FindTable(create.name);
  if (old && create.mode == Mode::kKeep) return {};
  if (old && (create.mode == Mode::kFail || !old->view)) {
    FailAt(name.offset, ErrorCode::kAlreadyExists, "{} '{}' already exists",
           old->view ? "View" : "A table named", name.text);
  }

  SqlTable view = old ? *old : SqlTable{.name = {database, name.text}};
  DefineView(view, create, old.get(), session);
  if (!create.comment.empty()) view.comment = create.comment;
  if (SetProperties(view, create.properties)) RequireHistoryFits(view);
  if (old) {
    RequireSamePartitionColumns(*old, view, session);
    TableEditor(session.warehouse, session.cancel).Alter(old, {std::move(view)});
  } else {
    session.warehouse.CreateTable(std::move(view), {}, session.cancel)->Commit();
  }
  if (!create.materialized) return {};
  return {.notices = {"The view stores no rows. It is computed when read, and so is never stale"}};
}

Result Run(const ast::DropTable& drop, SessionState& session) {
  const ast::Name& name = drop.name.table;
  const auto table = session.names().FindTable(drop.name);
  if (table && table->view.has_value() == drop.view) {
    At(name.offset, [&] { session.names().RequireRight(Right::kAdmin, *table); });
    session.warehouse.DropTable(table->name, table->session);
  } else if (table && !drop.if_exists) {
    FailAt(name.offset, ErrorCode::kInvalid, "'{}' is a {}", name.text,
           table->view ? "view. Use DROP VIEW" : "table. Use DROP TABLE");
  } else if (!drop.if_exists || table) {
    // No error, as in Hive.
    return {.notices = {fmt::format("There is no {} '{}' to drop", drop.view ? "view" : "table",
                                    name.text)}};
  }
  return {};
}

Result Run(const ast::CreateMacro& create, SessionState& session) {
  const auto& [name, offset] = create.name;
  if (std::ranges::count(ListFunctions(), name, &FunctionSummary::name) > 0) {
    FailAt(offset, ErrorCode::kAlreadyExists, "'{}' is a built-in function", name);
  }
  const auto macro = std::make_shared<Macro>(Macro{.body = create.body});
  for (const ast::ColumnDefinition& parameter : create.parameters) {
    if (std::ranges::count(macro->parameters, parameter.name.text, &Field::name) > 0) {
      FailAt(parameter.name.offset, ErrorCode::kInvalid, "The macro has two parameters named '{}'",
             parameter.name.text);
    }
    macro->parameters.push_back({parameter.name.text, parameter.type});
  }
  AnalyseExpression(macro->body, macro->parameters, "a macro", session.analysis_context());
  session.own.macros[name] = macro;
  return {};
}

Result Run(const ast::DropMacro& drop, SessionState& session) {
  if (session.own.macros.erase(drop.name.text) > 0 || drop.if_exists) return {};
  return {.notices = {fmt::format("There is no macro '{}' to drop", drop.name.text)}};
}

}  // namespace colonnade::statements
