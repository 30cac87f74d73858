#include "sql/statements/write/ingest_target.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "sql/parse/names.h"
#include "sql/statements/define/define_table.h"
#include "sql/statements/write/insertion.h"

namespace colonnade {
namespace {

ast::TableName SplitTableName(std::string_view text) {
  const std::string name = LowerName(text);
  const size_t dot = name.find('.');
  if (name.empty() || dot == 0 || dot != name.rfind('.') || name.ends_with('.')) {
    Fail(ErrorCode::kInvalid, "A table is named NAME or DATABASE.NAME, not '{:.100}'", text);
  }
  return {{dot == name.npos ? "" : name.substr(0, dot)}, {name.substr(dot + 1)}};
}

// A column of only NULLs has no type of its own.
Type WithoutVoid(const Type& type) {
  if (!type.is_nested()) return type.id == TypeId::kVoid ? TypeId::kString : type;
  std::vector<Field> fields = *type.fields;
  for (Field& field : fields) field.type = WithoutVoid(field.type);
  return Type::Nested(type.id, std::move(fields));
}

void DefineColumns(SqlTable& table, std::span<const Field> given,
                   std::span<const std::string> partition_by) {
  std::vector<ast::ColumnDefinition> columns;
  for (const auto& [name, type] : given) {
    if (name.empty()) Fail(ErrorCode::kInvalid, "Column {} has no name", columns.size() + 1);
    columns.push_back({{LowerName(name)}, WithoutVoid(type)});
  }
  AppendColumns(table, columns);
  for (const std::string& name : partition_by) {
    const size_t place = RequireColumn(table, {name});
    const auto column = table.columns.begin() + static_cast<ptrdiff_t>(place);
    if (column->type.is_nested() || place >= table.data_columns().size()) {
      Fail(ErrorCode::kInvalid, "Partition column '{}' is nested, or is named twice", name);
    }
    std::rotate(column, column + 1, table.columns.end());
    ++table.partition_columns;
  }
  if (table.data_columns().empty()) {
    Fail(ErrorCode::kInvalid, "A table needs a column that is no partition column");
  }
}

// The family is the one that `import` uses.
void DefineKey(SqlTable& table, const std::string& key) {
  if (table.partition_columns > 0 || table.session != 0 || table.columns.size() < 2) {
    Fail(ErrorCode::kInvalid,
         "A table with a key needs another column too, and cannot be temporary or have partitions");
  }
  const size_t key_column = RequireColumn(table, {key});
  std::vector<std::string> entries;
  for (const SqlColumn& column : table.columns) {
    const std::string& name = column.name;
    if (entries.size() == key_column) {
      entries.emplace_back(":key");
      continue;
    }
    if (name.find_first_of(",#") != name.npos || name.ends_with(".*") ||
        absl::ascii_isspace(name.back())) {
      Fail(ErrorCode::kInvalid, "A mapping cannot name a cell '{}'. Rename that column", name);
    }
    entries.push_back("d:" + name);
  }
  table.serde_properties["hbase.columns.mapping"] = fmt::to_string(fmt::join(entries, ","));
  MapOtherWideTable(table, table.name);
}

void RequireOwnRows(const SqlTable& table) {
  if (table.is_managed() || table.mapping) return;
  Fail(ErrorCode::kUnsupported,
       "'{}' is neither a managed nor a mapped table. Load the rows into a new one",
       table.name.name);
}

// What a new table would be given must be what this one has.
void RequireSameLayout(const SqlTable& table, const IngestOptions& options) {
  if (!options.key.empty() &&
      (!table.mapping || table.mapping->columns[RequireColumn(table, {options.key})].kind !=
                             ColumnMapping::Kind::kKey)) {
    Fail(ErrorCode::kInvalid, "'{}' is not the key of table '{}'", options.key, table.name.name);
  }
  if (!options.partition_by.empty() &&
      !std::ranges::equal(options.partition_by,
                          std::span(table.columns).last(table.partition_columns), SameName, {},
                          &SqlColumn::name)) {
    Fail(ErrorCode::kInvalid, "Table '{}' is not partitioned by {}", table.name.name,
         fmt::join(options.partition_by, ", "));
  }
}

}  // namespace

IngestTarget PlanIngest(std::string_view name, std::span<const Field> columns,
                        const IngestOptions& options, SessionState& session) {
  if (options.temporary && !session.own.temporary) {
    session.own.temporary = std::make_unique<TemporaryTables>(session.warehouse);
  }
  const NameLookup names = session.names();
  const ast::TableName written = SplitTableName(name);
  SqlTable table{.name = {names.RequireDatabase(written.database), written.table.text},
                 .session = options.temporary ? session.own.temporary->id() : 0};
  const std::shared_ptr<const SqlTable> existing =
      options.temporary ? session.warehouse.FindTable(table.name, table.session)
                        : names.FindTable(written);
  if (options.mode == IngestMode::kAppend && options.temporary && !existing) {
    Fail(ErrorCode::kNotFound, "There is no temporary table '{}'", table.name.name);
  }
  if (options.mode == IngestMode::kAppend ||
      (options.mode == IngestMode::kCreateOrAppend && existing)) {
    std::shared_ptr<const SqlTable> found = RequireWritable(written, session);
    RequireOwnRows(*found);
    RequireSameLayout(*found, options);
    return {std::move(found)};
  }
  if (existing && options.mode == IngestMode::kCreate) {
    Fail(ErrorCode::kAlreadyExists, "Table '{}' already exists", table.name.name);
  }
  if (existing) {
    names.RequireRight(Right::kAdmin, *existing);
    RequireOwnRows(*existing);
    table.name = existing->name;
    table.session = existing->session;
  }
  DefineColumns(table, columns, options.partition_by);
  if (!options.key.empty()) DefineKey(table, options.key);
  names.RequireRight(Right::kAdmin, table);
  const bool frees_wide_table =
      existing && existing->OwnsWideTable() && existing->mapping->wide_table == table.name;
  if (table.mapping && !frees_wide_table && session.warehouse.FindWideTable(table.name)) {
    Fail(
        ErrorCode::kAlreadyExists,
        "The wide table '{}' already exists. Map it with CREATE EXTERNAL TABLE, and append to that",
        table.name.name);
  }
  return {std::make_shared<const SqlTable>(std::move(table)), true, existing != nullptr};
}

}  // namespace colonnade
