#include "tablespace/versions/hiveql_view.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <utility>

namespace colonnade::tablespace {

std::shared_ptr<const AttachedDatabase> ForHiveQl(const OpenVersionPtr& served, Store& store) {
  const VersionRecord& record = served->record();
  auto database = std::make_shared<AttachedDatabase>();
  database->comment = fmt::format("A tablespace, at version {}", record.number);
  for (const TableSchema& schema : record.tables) {
    SqlTable table{.id = static_cast<uint64_t>(store.NewId()),
                   .name = {record.tablespace, absl::AsciiStrToLower(schema.name)},
                   .attached = true,
                   .properties = {{"tablespace.version", fmt::to_string(record.number)}}};
    for (const ColumnSchema& column : schema.columns) {
      table.columns.push_back({absl::AsciiStrToLower(column.name), column.type()});
    }
    database->tables.push_back(std::make_shared<const SqlTable>(std::move(table)));
  }
  database->read = [served](size_t table) {
    struct Rows {
      OpenVersionPtr version;
      TableData data;
    };
    const auto rows =
        std::make_shared<const Rows>(served, WholeTable(served->reader().partitions(), table));
    return std::shared_ptr<const TableData>(rows, &rows->data);
  };
  return database;
}

}  // namespace colonnade::tablespace
