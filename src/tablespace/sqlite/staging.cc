#include "tablespace/sqlite/staging.h"

#include <sqlite3.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "base/error.h"

namespace colonnade::tablespace {
namespace {

// Prepares a statement whose one parameter is `name`.
SqliteStatement AskAbout(const SqliteDatabase& database, std::string_view sql,
                         std::string_view name) {
  SqliteStatement statement(database, sql);
  statement.Bind(1, Datum::Text(name));
  return statement;
}

bool TableIs(const SqliteDatabase& database, std::string_view table, std::string_view test) {
  return AskAbout(
             database,
             fmt::format("SELECT 1 FROM pragma_table_list(?) WHERE schema = 'main' AND {}", test),
             table)
      .Step();
}

// Returns nothing for an index on an expression.
std::optional<IndexSchema> ReadIndex(const SqliteDatabase& database, const std::string& name) {
  IndexSchema index{.name = name};
  SqliteStatement parts = AskAbout(
      database, "SELECT cid, coll, desc FROM pragma_index_xinfo(?, 'main') WHERE key", name);
  while (parts.Step()) {
    if (parts.Column(0).integer() < 0) return std::nullopt;
    index.key.push_back({.column = static_cast<uint32_t>(parts.Column(0).integer()),
                         .collation = CollationNamed(parts.Text(1)),
                         .descending = parts.Column(2).integer() != 0});
  }
  return index;
}

TableSchema ReadTable(const SqliteDatabase& database, const std::string& name) {
  if (TableIs(database, name, "type = 'virtual'")) {
    Fail(ErrorCode::kUnsupported,
         "A tablespace cannot hold the virtual table {}. Drop it in a final statement.", name);
  }
  const bool strict = TableIs(database, name, "strict");
  TableSchema table{.name = name};
  IndexSchema primary_key;
  SqliteStatement columns =
      AskAbout(database, "SELECT name, type, pk FROM pragma_table_xinfo(?, 'main')", name);
  while (columns.Step()) {
    const std::string column = columns.Text(0);
    const std::string type = columns.Text(1);
    const char* collation = nullptr;
    database.Check(sqlite3_table_column_metadata(database.handle(), "main", name.c_str(),
                                                 column.c_str(), nullptr, &collation, nullptr,
                                                 nullptr, nullptr));
    if (columns.Column(2).integer() != 0) primary_key.key.push_back({table.rowid_column()});
    table.columns.push_back({column,
                             strict && SameName(type, "ANY") ? Affinity::kNone : AffinityOf(type),
                             CollationNamed(collation)});
  }
  SqliteStatement indexes = AskAbout(
      database, "SELECT name, origin FROM pragma_index_list(?, 'main') WHERE NOT partial", name);
  while (indexes.Step()) {
    if (auto index = ReadIndex(database, indexes.Text(0)))
      table.indexes.push_back(*std::move(index));
    if (indexes.Text(1) == "pk") primary_key.key.clear();
  }
  // A primary key without an index is the rowid by another name.
  if (!primary_key.key.empty()) table.indexes.push_back(std::move(primary_key));
  return table;
}

// A name for the rowid that no column has taken, if the table has one.
std::optional<std::string_view> RowidName(const SqliteDatabase& database,
                                          const TableSchema& table) {
  if (TableIs(database, table.name, "wr")) return std::nullopt;
  for (const std::string_view name : {"rowid", "_rowid_", "oid"}) {
    if (!table.FindColumn(name)) return name;
  }
  return std::nullopt;
}

}  // namespace

PartitionSchema ReadSchema(const SqliteDatabase& database) {
  PartitionSchema schema;
  SqliteStatement entries(database,
                          "SELECT type, name, sql FROM main.sqlite_master "
                          "WHERE substr(name, 1, 7) != 'sqlite_' ORDER BY rowid");
  while (entries.Step()) {
    schema.definitions.push_back({.type = entries.Text(0), .sql = entries.Text(2)});
    if (entries.Text(0) == "table") schema.tables.push_back(ReadTable(database, entries.Text(1)));
  }
  return schema;
}

void CopyTable(const SqliteDatabase& database, size_t table, PartitionWriter& writer) {
  const TableSchema& schema = writer.schema().tables[table];
  const std::optional<std::string_view> rowid = RowidName(database, schema);
  SqliteStatement rows(database, fmt::format("SELECT {}, * FROM main.{} NOT INDEXED",
                                             rowid.value_or("0"), QuoteName(schema.name)));
  std::vector<Datum> values(schema.columns.size());
  for (int64_t count = 1; rows.Step(); ++count) {
    for (int i = 0; i < std::ssize(values); ++i) values[i] = rows.Column(i + 1);
    writer.AppendRow(table, rowid ? rows.Column(0).integer() : count, values);
  }
}

}  // namespace colonnade::tablespace
