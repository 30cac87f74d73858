// CREATE, ALTER and DROP.

#include <algorithm>
#include <charconv>
#include <set>
#include <utility>

#include "sql/parse/statement_error.h"
#include "sql/statements/files.h"
#include "sql/statements/insertion.h"
#include "sql/statements/run_query.h"
#include "sql/statements/statements.h"
#include "streams/past_rows.h"

namespace colonnade::statements {
namespace {

using Columns = std::vector<ast::ColumnDefinition>;

void SetColumns(SqlTable& table, const Columns& data, const Columns& partition) {
  std::set<std::string_view> names;
  for (const Columns* list : {&data, &partition}) {
    for (const ast::ColumnDefinition& column : *list) {
      const auto& [name, offset] = column.name;
      if (!names.insert(name).second) {
        FailAt(offset, ErrorCode::kInvalid, "The table would have two columns named '{}'", name);
      }
      if (column.type.id == TypeId::kVoid) {
        FailAt(offset, ErrorCode::kInvalid,
               "Column '{}' has no type. Select it as CAST(NULL AS type)", name);
      }
      table.columns.push_back({name, column.type, column.comment});
    }
  }
  table.partition_columns = partition.size();
  if (data.empty()) Fail(ErrorCode::kInvalid, "A table needs a column that is no partition column");
}

// Takes the columns of CREATE TABLE AS SELECT from its query.
Insertion DefineFromQuery(SqlTable& table, const ast::CreateTable& create, const ast::Query& query,
                          const SessionState& session) {
  if (!create.columns.empty()) {
    FailAt(create.columns.front().name.offset, ErrorCode::kInvalid,
           "With AS SELECT the columns come from the query, so leave this list out");
  }
  AnalysedQuery source = AnalyseQuery(query, session.analysis_context());
  Columns data;
  for (const Field& field : source.columns)
    data.push_back({{field.name, query.offset}, field.type});
  Columns partition;
  for (const ast::ColumnDefinition& column : create.partition_columns) {
    const auto found = std::ranges::find_if(
        data, [&](const auto& candidate) { return candidate.name.text == column.name.text; });
    if (found == data.end() || column.type.id != TypeId::kVoid) {
      FailAt(column.name.offset, ErrorCode::kInvalid,
             "With AS SELECT, PARTITIONED BY lists columns of the query, without types");
    }
    partition.push_back(*found);
    data.erase(found);
  }
  SetColumns(table, data, partition);

  Insertion insertion{std::move(source.query)};
  for (size_t i = 0; i < table.columns.size(); ++i) {
    const auto field = std::ranges::find(source.columns, table.columns[i].name, &Field::name);
    const auto position = static_cast<ColumnId>(field - source.columns.begin());
    insertion.columns.push_back(StoredValue(MakeColumn(position, field->type), table, i));
  }
  return insertion;
}

// A copy of a mapped table is a managed one, so that the two never share their rows.
void DefineLike(SqlTable& table, const SqlTable& model) {
  table.columns = model.columns;
  table.partition_columns = model.partition_columns;
  if (model.mapping) return;
  if (table.stored_as.empty()) table.stored_as = model.stored_as;
  if (table.serde.empty() && table.serde_properties.empty()) {
    table.serde = model.serde;
    table.serde_properties = model.serde_properties;
  }
}

// History belongs to the wide table, which other front ends and other mappings share. So the
// property is taken out of those that are kept with `table`.
std::optional<int64_t> TakeHistory(ast::Properties& properties, const SqlTable& table) {
  const auto property = properties.extract(kHistoryProperty);
  if (!property) return std::nullopt;
  if (!table.mapping) {
    Fail(ErrorCode::kInvalid, "Only a table that maps a wide table can have '{}'",
         kHistoryProperty);
  }
  const std::string_view text = property.mapped();
  uint32_t seconds = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), seconds);
  if (error != std::errc() || end != text.end()) {
    Fail(ErrorCode::kInvalid, "'{}' is a whole number from 0 to {}, not '{:.40}'", kHistoryProperty,
         UINT32_MAX, text);
  }
  return seconds;
}

void KeepHistory(const SqlTable& mapped, int64_t seconds, const SessionState& session) {
  if (session.names().HistorySeconds(mapped) == seconds) return;
  session.warehouse.admin().Alter(
      mapped.mapping.value().wide_table,
      [&](TableSchema& schema) { schema.history_seconds = seconds; }, CancelToken());
}

}  // namespace

Result Run(const ast::CreateDatabase& create, SessionState& session) {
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

Result Run(const ast::DropDatabase& drop, SessionState& session) {
  if (drop.if_exists && !session.names().FindDatabase(drop.name)) return {};
  At(drop.name.offset, [&] {
    session.warehouse.DropDatabase(session.names().RequireDatabase(drop.name), drop.cascade);
  });
  return {};
}

Result Run(const ast::CreateTable& create, SessionState& session) {
  const NameLookup names = session.names();
  SqlTable table{.name = {names.RequireDatabase(create.name.database), create.name.table.text},
                 .external = create.external,
                 .comment = create.comment,
                 .stored_as = create.format.stored_as,
                 .serde = create.format.serde,
                 .serde_properties = create.format.serde_properties,
                 .properties = create.properties};
  if (names.FindTable(create.name)) {
    if (create.if_not_exists) return {};
    FailAt(create.name.table.offset, ErrorCode::kAlreadyExists, "Table '{}' already exists",
           table.name.name);
  }

  if (create.temporary || !create.constraints.empty() || (create.location && create.query)) {
    FailUnsupported(create.name.table.offset, "This form of CREATE TABLE");
  }
  if (create.location) table.location = ResolveLocation(create.location->text, session);

  std::optional<Insertion> insertion;
  if (create.query) {
    insertion = DefineFromQuery(table, create, *create.query, session);
  } else if (create.like) {
    DefineLike(table, *names.RequireTable(*create.like));
  } else if (create.columns.empty() && !create.format.serde.empty()) {
    FailUnsupported(create.name.table.offset, "Taking a table's columns from its SerDe");
  } else {
    SetColumns(table, create.columns, create.partition_columns);
  }
  for (const ast::Name& column : create.bucket_columns) RequireColumn(table, column);
  if (create.stored_by_hbase) {
    if (table.partition_columns > 0) {
      FailAt(*create.stored_by_hbase, ErrorCode::kInvalid,
             "A table that maps a wide table cannot have partitions");
    }
    table.mapping = At(*create.stored_by_hbase, [&] { return ParseMapping(table); });
  }

  if (create.location) CheckExternalTable(table);
  const std::optional<int64_t> history = TakeHistory(table.properties, table);

  const auto rows = insertion ? RunQuery(insertion->query, session) : nullptr;
  const auto writer = session.warehouse.CreateTable(table, {}, session.cancel);
  Result result;
  if (insertion) {
    const uint64_t count = WriteRows(*rows, insertion->columns, *writer, session);
    result = Written(session.warehouse.FindTable(table.name), count, session);
  } else {
    writer->Commit();
  }
  if (history) KeepHistory(table, *history, session);
  return result;
}

Result Run(const ast::AlterTable& alter, SessionState& session) {
  const auto* set = std::get_if<ast::alter::SetProperties>(&alter.action);
  if (set == nullptr || set->set.empty()) FailUnsupported(alter.offset, "This ALTER TABLE");
  const auto table = session.names().RequireTable(alter.table);
  ast::Properties others = set->set;
  const std::optional<int64_t> history = TakeHistory(others, *table);
  if (!others.empty()) {
    FailUnsupported(alter.table.table.offset,
                    fmt::format("Changing the property '{}'", others.begin()->first));
  }
  KeepHistory(*table, history.value(), session);
  return {};
}

Result Run(const ast::DropTable& drop, SessionState& session) {
  if (const auto table = session.names().FindTable(drop.name)) {
    session.warehouse.DropTable(table->name);
  } else if (!drop.if_exists) {
    // No error, as in Hive.
    return {.notices = {fmt::format("There is no table '{}' to drop", drop.name.table.text)}};
  }
  return {};
}

}  // namespace colonnade::statements
