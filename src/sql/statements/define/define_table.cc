// CREATE TABLE.

#include "sql/statements/define/define_table.h"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <set>
#include <utility>

#include "sql/parse/names.h"
#include "sql/parse/statement_error.h"
#include "sql/statements/constraints.h"
#include "sql/statements/files.h"
#include "sql/statements/run_query.h"
#include "sql/statements/statements.h"
#include "sql/statements/write/insertion.h"
#include "streams/past_rows.h"

namespace colonnade {
namespace {

using Columns = std::vector<ast::ColumnDefinition>;

bool HoldsVoid(const Type& type) {
  return type.id == TypeId::kVoid ||
         (type.fields && std::ranges::any_of(*type.fields, HoldsVoid, &Field::type));
}

void SetColumns(SqlTable& table, const Columns& data, const Columns& partition) {
  if (data.empty()) Fail(ErrorCode::kInvalid, "A table needs a column that is no partition column");
  for (const ast::ColumnDefinition& column : partition) {
    if (column.type.is_nested()) {
      FailAt(column.name.offset, ErrorCode::kInvalid, "A partition column cannot be {}",
             column.type.ToString());
    }
  }
  AppendColumns(table, data);
  AppendColumns(table, partition);
  table.partition_columns = partition.size();
  for (size_t i = 0; i < data.size() && HasOnlyStrings(table); ++i) {
    table.columns[i].type = TypeId::kString;
  }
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
  for (const Field& field : source.columns) {
    data.push_back({{field.name, query.offset}, field.type});
  }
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
    ExprPtr value = MakeColumn(static_cast<ColumnId>(field - source.columns.begin()), field->type);
    if (i < data.size() && HasOnlyStrings(table)) value = AsOpenCsvText(value);
    insertion.columns.push_back(StoredValue(value, table, i));
  }
  return insertion;
}

// A copy of a mapped table is a managed one, so that the two never share their rows.
void DefineLike(SqlTable& table, const SqlTable& model, size_t offset) {
  Columns data;
  Columns partition;
  for (const SqlColumn& column : model.columns) {
    (data.size() < model.data_columns().size() ? data : partition)
        .push_back({{column.name, offset}, column.type, column.comment});
  }
  SetColumns(table, data, partition);
  if (model.mapping || !table.stored_as.empty() || !table.serde.empty()) return;
  table.stored_as = model.stored_as;
  if (table.serde_properties.empty()) {
    table.serde = model.serde;
    table.serde_properties = model.serde_properties;
  }
}

void DefineMapping(SqlTable& table, const ast::CreateTable& create, const SessionState& session) {
  if (table.partition_columns > 0 || create.location || create.temporary) {
    Fail(ErrorCode::kInvalid, "A table that maps a wide table cannot {}",
         create.temporary  ? "be temporary"
         : create.location ? "have a LOCATION"
                           : "have partitions");
  }
  table.mapping = ParseMapping(table);
  session.names().RequireRight(Right::kAdmin, table);
}

void DefineLocation(SqlTable& table, const ast::CreateTable& create, const SessionState& session) {
  table.location = ResolveLocation(create.location.value().text, session);
  CheckExternalTable(table);
  std::error_code missing;
  if (create.query && !std::filesystem::is_empty(table.location, missing) && !missing) {
    Fail(ErrorCode::kAlreadyExists, "With AS SELECT the LOCATION must be new or empty");
  }
}

// Returns the count of rows.
uint64_t CreateFromQuery(const SqlTable& table, const ast::Query& query, const Insertion& insertion,
                         SessionState& session) {
  const auto rows = RunQuery(insertion.query, session);
  const auto fill = [&](TableWriter& writer) {
    const uint64_t count = AppendRows(*rows, query, insertion.columns, table, writer, session);
    writer.Commit();
    return count;
  };
  auto creator = session.warehouse.CreateTable(table, {}, session.cancel);
  if (table.location.empty()) return fill(*WithChecks(std::move(creator), table, session));
  // The writer of files needs the table to be there.
  creator->Commit();
  try {
    const auto created = session.warehouse.FindTable(table.name, table.session);
    if (!created) Fail(ErrorCode::kNotFound, "Table '{}' was dropped", table.name.name);
    return fill(*OpenWriter(created, {}, session));
  } catch (const Error&) {
    session.warehouse.DropTable(table.name, table.session);
    throw;
  }
}

}  // namespace

void AppendColumns(SqlTable& table, std::span<const ast::ColumnDefinition> columns) {
  std::set<std::string> names;
  for (const SqlColumn& column : table.columns) names.insert(LowerName(column.name));
  for (const ast::ColumnDefinition& column : columns) {
    const auto& [name, offset] = column.name;
    if (!names.insert(LowerName(name)).second) {
      FailAt(offset, ErrorCode::kInvalid, "The {} would have two columns named '{}'",
             table.view ? "view" : "table", name);
    }
    if (!table.view && HoldsVoid(column.type)) {
      FailAt(offset, ErrorCode::kInvalid,
             "Column '{}' has no type. Select it as CAST(NULL AS type)", name);
    }
    table.columns.push_back({name, column.type, column.comment});
  }
}

std::optional<int64_t> SetProperties(SqlTable& table, ast::Properties properties) {
  const auto history = properties.extract(kHistoryProperty);
  if (const auto comment = properties.extract("comment")) table.comment = comment.mapped();
  if (const auto external = properties.extract("EXTERNAL"); external && !table.view) {
    table.external = SameName(external.mapped(), "true");
  }
  for (auto& [name, value] : properties) table.properties[name] = std::move(value);
  if (!history) return std::nullopt;
  const std::string_view text = history.mapped();
  uint32_t seconds = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), seconds);
  if (error != std::errc() || end != text.end()) {
    Fail(ErrorCode::kInvalid, "'{}' is a whole number from 0 to {}, not '{:.40}'", kHistoryProperty,
         UINT32_MAX, text);
  }
  return seconds;
}

ast::Properties PropertiesOf(const SqlTable& table, const SessionState& session) {
  ast::Properties properties = table.properties;
  if (!table.comment.empty()) properties["comment"] = table.comment;
  if (table.external) properties["EXTERNAL"] = "TRUE";
  if (const int64_t seconds = session.names().HistorySeconds(table)) {
    properties[kHistoryProperty] = std::to_string(seconds);
  }
  return properties;
}

void RequireHistoryFits(const SqlTable& table) {
  if (!table.mapping) {
    Fail(ErrorCode::kInvalid, "Only a table that maps a wide table can have '{}'",
         kHistoryProperty);
  }
}

void KeepHistory(const SqlTable& mapped, int64_t seconds, const SessionState& session) {
  if (session.names().HistorySeconds(mapped) == seconds) return;
  session.warehouse.admin().Alter(
      mapped.mapping.value().wide_table,
      [&](TableSchema& schema) { schema.history_seconds = seconds; }, CancelToken());
}

Result statements::Run(const ast::CreateTable& create, SessionState& session) {
  if (create.temporary && !session.own.temporary) {
    session.own.temporary = std::make_unique<TemporaryTables>(session.warehouse);
  }
  const NameLookup names = session.names();
  const ast::Name& name = create.name.table;
  SqlTable table{.name = {names.RequireDatabase(create.name.database,
                                                create.temporary ? Right::kWrite : Right::kAdmin),
                          name.text},
                 .external = create.external,
                 .comment = create.comment,
                 .session = create.temporary ? session.own.temporary->id() : 0};
  if (create.temporary ? session.warehouse.FindTable(table.name, table.session)
                       : session.warehouse.MatchTable(table.name)) {
    if (create.if_not_exists) return {};
    FailAt(name.offset, ErrorCode::kAlreadyExists, "Table '{}' already exists", name.text);
  }
  SetFileFormat(table, create.format);
  const std::optional<int64_t> history = SetProperties(table, create.properties);

  std::optional<Insertion> insertion;
  if (create.query) {
    insertion = DefineFromQuery(table, create, *create.query, session);
  } else if (create.like) {
    DefineLike(table, *names.RequireTable(*create.like), create.like->table.offset);
  } else if (create.columns.empty() && (!table.serde.empty() || table.stored_as == "avro")) {
    FailUnsupported(name.offset, "Taking a table's columns from its SerDe");
  } else {
    SetColumns(table, create.columns, create.partition_columns);
  }
  for (const ast::Name& column : create.bucket_columns) RequireColumn(table, column);
  if (create.stored_by_hbase) {
    At(*create.stored_by_hbase, [&] { DefineMapping(table, create, session); });
  } else if (create.location) {
    At(create.location->offset, [&] { DefineLocation(table, create, session); });
  }
  if (history) RequireHistoryFits(table);

  Result result;
  // Such a table usually maps one that exists, so the name may be mistyped.
  if (table.mapping && table.external &&
      !session.warehouse.FindWideTable(table.mapping->wide_table)) {
    result.notices.push_back(
        fmt::format("There was no wide table '{}', so an empty one was created",
                    table.mapping->wide_table.name));
  }
  AddConstraints(table, create.constraints, session, result.notices);
  if (insertion) {
    const uint64_t rows = CreateFromQuery(table, *create.query, *insertion, session);
    result = Written(session.warehouse.FindTable(table.name, table.session), rows, session);
  } else {
    session.warehouse.CreateTable(table, {}, session.cancel)->Commit();
  }
  if (history) KeepHistory(table, *history, session);
  return result;
}

}  // namespace colonnade
