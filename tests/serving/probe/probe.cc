// Lets tests write and query partitions with no server, and see which engine answered.
//
//   serving_probe copy|append SQLITE_FILE PARTITION [TABLE:replicated | TABLE:COLUMN,-COLUMN...]...
//   serving_probe verify PARTITION
//   serving_probe query INIT_STATEMENTS PARTITION...
//
// `copy` writes as for staged tables, and `append` as for plain input. `query` reads requests, each
// the fields of Request with a NUL after each, and prints a line of JSON for each.

#include <absl/strings/str_split.h>

#include <iostream>
#include <string>
#include <vector>

#include "tablespace/query/json_rows.h"
#include "tablespace/query/tablespace_reader.h"
#include "tablespace/sqlite/staging.h"
#include "types/json_string.h"

namespace colonnade::tablespace {
namespace {

constexpr size_t kMemoryBytes = size_t{16} << 20;  // So little that sorting an index spills.

void AppendTable(const SqliteDatabase& database, size_t table, PartitionWriter& writer) {
  const TableSchema& schema = writer.schema().tables[table];
  std::vector<VectorBuilder> columns;
  for (const ColumnSchema& column : schema.columns) columns.emplace_back(column.type());
  Batch batch;
  SqliteStatement rows(database, "SELECT * FROM " + QuoteName(schema.name) + " ORDER BY rowid");
  for (; rows.Step(); ++batch.rows) {
    for (int i = 0; i < std::ssize(columns); ++i) {
      const Datum value = rows.Column(i);
      if (value.is_null()) columns[i].AppendNull();
      if (value.is_text()) columns[i].Append(value.bytes());
      if (value.kind() == StorageClass::kInteger) columns[i].Append(value.integer());
      if (value.kind() == StorageClass::kReal) columns[i].Append(value.real());
    }
  }
  for (VectorBuilder& column : columns) batch.columns.push_back(column.Finish());
  writer.Append(table, batch);
}

void Write(std::span<const std::string> words) {
  const SqliteDatabase database(words[1]);
  PartitionSchema schema = ReadSchema(database);
  for (const std::string& note : words.subspan(3)) {
    const std::vector<std::string> parts = absl::StrSplit(note, absl::ByAnyChar(":,"));
    TableSchema& table = schema.tables[schema.FindTable(parts[0]).value()];
    if (parts[1] == "replicated") {
      table.replicated = true;
      continue;
    }
    table.indexes.emplace_back();
    for (const std::string& name : std::span(parts).subspan(1)) {
      const bool descending = name.starts_with('-');
      table.indexes.back().key.push_back(
          {.column = table.FindColumn(name.substr(descending)).value(), .descending = descending});
    }
  }
  const std::filesystem::path path = words[2];
  Resources resources(1, kMemoryBytes, path.parent_path());
  const CancelToken cancel;
  PartitionWriter writer(path, schema, resources, cancel);
  for (size_t table = 0; table < schema.tables.size(); ++table) {
    words[0] == "copy" ? CopyTable(database, table, writer) : AppendTable(database, table, writer);
  }
  writer.Finish();
}

struct Request {
  std::string sql;
  std::string shard;  // Empty for all.
  std::string rows;
  std::string millis;  // Below zero to cancel it.
  std::string memory_bytes;
  std::string parameters;  // Lines of a name, a tab, a letter for the type, and the value.
};

std::string Answer(const TablespaceReader& reader, const Request& request) {
  std::vector<Parameter> parameters;
  for (const std::string_view line : absl::StrSplit(request.parameters, '\n', absl::SkipEmpty())) {
    const auto [name, typed] = std::pair<std::string, std::string>(absl::StrSplit(line, '\t'));
    Value& value = parameters.emplace_back(name).value;
    if (typed[0] == 'i') value = int64_t{std::stol(typed.substr(1))};
    if (typed[0] == 'f') value = std::stod(typed.substr(1));
    if (typed[0] == 's') value = typed.substr(1);
  }
  CancelToken cancel;
  if (request.millis.starts_with('-')) cancel.Cancel();
  Query query{
      .sql = request.sql,
      .parameters = parameters,
      .limits = {std::stoul(request.rows), std::chrono::milliseconds(std::stol(request.millis)),
                 std::stoul(request.memory_bytes)},
      .cancel = &cancel};
  if (!request.shard.empty()) query.shard = std::stoi(request.shard);
  std::string reply = R"({"result":)";
  try {
    JsonRows rows(reply);
    const Engine engine = reader.Run(query, rows);
    rows.Finish();
    return reply +
           fmt::format(R"(,"labels":{},"direct":{}}})", rows.Labels(), engine == Engine::kColumns);
  } catch (const Error& error) {
    reply = R"({"error":)";
    AppendUtf8JsonString(reply, error.what());
    return reply + '}';
  }
}

void Serve(std::span<const std::string> words) {
  Partitions partitions;
  for (const std::string& path : words.subspan(2)) {
    partitions.emplace(partitions.size(), std::make_shared<const Partition>(path));
  }
  const TablespaceReader reader(partitions, {words[1]});
  while (true) {
    Request request;
    for (std::string* field : {&request.sql, &request.shard, &request.rows, &request.millis,
                               &request.memory_bytes, &request.parameters}) {
      if (!std::getline(std::cin, *field, '\0')) return;
    }
    std::cout << Answer(reader, request) << '\n' << std::flush;
  }
}

}  // namespace
}  // namespace colonnade::tablespace

int main(int count, char** arguments) try {
  using namespace colonnade::tablespace;
  const std::vector<std::string> words(arguments + 1, arguments + count);
  if (words.at(0) == "query") {
    Serve(words);
  } else if (words[0] == "verify") {
    Partition(words.at(1)).Verify({});
  } else {
    Write(words);
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
