#include "hbase_shell/call.h"

#include <algorithm>

#include "absl/strings/strip.h"
#include "base/error.h"
#include "base/readable.h"
#include "hbase_shell/arguments.h"
#include "sql/parse/names.h"
#include "tables/wide/wide_name.h"

namespace colonnade::hbase {

TableName Call::table_name() const {
  TableName name = ParseWideName(TextOf(arguments.front(), "The table's name"));
  access.Require(right, name.database);
  return name;
}

std::shared_ptr<WideTable> Call::FindTable() const {
  const TableName name = table_name();
  if (std::shared_ptr<WideTable> table = warehouse.FindWideTable(name)) return table;
  const std::string hint = std::ranges::count(warehouse.ListDatabases(), name.database) > 0
                               ? DidYouMean(name.name, warehouse.ListWideTables(name.database))
                               : "";
  Fail(ErrorCode::kNotFound, "Unknown table {}!{}", arguments.front().text,
       absl::StripPrefix(hint, "."));
}

std::shared_ptr<WideTable> Call::OpenTable() const {
  std::shared_ptr<WideTable> table = FindTable();
  if (!table->schema().enabled) {
    Fail(ErrorCode::kInvalid, "Table {} is disabled!", arguments.front().text);
  }
  return table;
}

TableName Call::NewTableName(const Argument& name) const {
  TableName table = ParseWideName(TextOf(name, "The table's name"));
  access.Require(Right::kAdmin, table.database);
  CheckName("table", table.name);
  if (table.database == kSystemNamespace) {
    Fail(ErrorCode::kInvalid, "The namespace hbase is reserved. Choose another.");
  }
  RequireNamespace(table.database);
  if (warehouse.FindWideTable(table)) {
    Fail(ErrorCode::kAlreadyExists, "Table already exists: {}!", name.text);
  }
  return table;
}

void Call::RequireNamespace(const std::string& name) const {
  if (name != kSystemNamespace && std::ranges::count(warehouse.ListDatabases(), name) == 0) {
    Fail(ErrorCode::kNotFound, "Unknown namespace {}!", name);
  }
}

std::vector<std::string> Call::Namespaces() const {
  return Readable(warehouse.ListDatabases(), access);
}

ByteTest Call::NamePattern() const {
  if (arguments.empty()) return {};
  return ByteTest::Regex(fmt::format("^(?:{})$", TextOf(arguments.front(), "The pattern")));
}

void Call::PrintList(std::string_view heading, std::vector<std::string> names) const {
  std::ranges::sort(names);
  out.Line(heading);
  result = {.kind = Argument::Kind::kArray};
  for (std::string& name : names) {
    out.Line(Printable(name));
    result.items.push_back({.text = std::move(name)});
  }
  out.RowCount(names.size());
}

std::vector<SnapshotInfo> ReadableSnapshots(Warehouse& warehouse, const Access& access) {
  std::vector<SnapshotInfo> snapshots = warehouse.admin().ListSnapshots();
  std::erase_if(snapshots, [&](const SnapshotInfo& snapshot) {
    return !access.Allows(Right::kRead, snapshot.table.database);
  });
  return snapshots;
}

}  // namespace colonnade::hbase
