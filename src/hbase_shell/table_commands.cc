#include <algorithm>
#include <utility>
#include <vector>

#include "base/error.h"
#include "hbase_rules/families.h"
#include "hbase_shell/call.h"
#include "hbase_shell/schema_options.h"
#include "tables/catalog/catalog.h"

namespace colonnade::hbase {
namespace {

const std::string& ShownName(const Call& call) { return call.arguments.front().text; }

void ReturnTable(const Call& call) {
  call.result = {.kind = Argument::Kind::kTable, .text = ShownName(call)};
}

void PrintAndReturn(const Call& call, bool answer) {
  call.result = {.text = fmt::to_string(answer)};
  call.out.Line(call.result.text);
}

void SetEnabled(const Call& call, bool enabled) {
  call.FindTable();
  call.warehouse.admin().SetEnabled(call.table_name(), enabled);
}

}  // namespace

void Create(const Call& call) {
  const TableName name = call.NewTableName(call.arguments.front());
  TableSchema schema;
  ApplySchemaArguments(call.arguments.subspan(1), schema, call.out);
  call.warehouse.CreateWideTable(name, std::move(schema));
  call.out.Line("Created table " + ShownName(call));
  ReturnTable(call);
}

void Alter(const Call& call) {
  call.FindTable();
  const auto edit = [&](TableSchema& schema) {
    ApplySchemaArguments(call.arguments.subspan(1), schema, call.out);
  };
  call.warehouse.admin().Alter(call.table_name(), edit, call.cancel);
  call.out.Line("Updating all regions with the new schema...\n1/1 regions updated.\nDone.");
}

void Describe(const Call& call) {
  const TableSchema schema = call.FindTable()->schema();
  const std::string name = Printable(ShownName(call));
  const std::string options = DescribeTableOptions(schema);
  call.out.Line(fmt::format("Table {} is {}", name, schema.enabled ? "ENABLED" : "DISABLED"));
  call.out.Line(options.empty() ? name : name + ", " + options);
  call.out.Line("COLUMN FAMILIES DESCRIPTION");
  const std::vector<FamilySchema> families = LiveFamilies(schema);
  for (const FamilySchema& family : families) call.out.Line(DescribeFamily(family) + '\n');
  call.out.RowCount(families.size());
}

void List(const Call& call) {
  const ByteTest pattern = call.NamePattern();
  std::vector<std::string> names;
  for (const std::string& database : call.Namespaces()) {
    for (const std::string& table : call.warehouse.ListWideTables(database)) {
      std::string label = WideTableLabel({database, table});
      if (pattern.Matches(label) || pattern.Matches(fmt::format("{}:{}", database, table))) {
        names.push_back(std::move(label));
      }
    }
  }
  call.PrintList("TABLE", std::move(names));
}

void Exists(const Call& call) {
  const bool exists = call.warehouse.FindWideTable(call.table_name()) != nullptr;
  call.out.Line(fmt::format("Table {} does {}exist", ShownName(call), exists ? "" : "not "));
  call.result = {.text = fmt::to_string(exists)};
}

void GetTable(const Call& call) {
  call.FindTable();
  ReturnTable(call);
}

void Enable(const Call& call) { SetEnabled(call, true); }

void Disable(const Call& call) { SetEnabled(call, false); }

void IsEnabled(const Call& call) { PrintAndReturn(call, call.FindTable()->schema().enabled); }

void IsDisabled(const Call& call) { PrintAndReturn(call, !call.FindTable()->schema().enabled); }

void Drop(const Call& call) {
  if (call.FindTable()->schema().enabled) {
    Fail(ErrorCode::kInvalid, "Table {} is enabled. Disable it first.", ShownName(call));
  }
  call.warehouse.DropWideTable(call.table_name());
}

void Truncate(const Call& call) {
  call.FindTable();
  call.warehouse.admin().Truncate(call.table_name());
  call.out.Line(fmt::format("Truncating '{}' table (it may take a while):", ShownName(call)));
  call.out.Line("Disabling table...\nTruncating table...");
}

void Compact(const Call& call) { call.FindTable()->Compact(); }

void Flush(const Call& call) { call.FindTable(); }

void Status(const Call& call) {
  const std::vector<std::string> databases = call.Namespaces();
  size_t tables = 0;
  for (const std::string& name : databases) tables += call.warehouse.ListWideTables(name).size();
  call.out.Line(fmt::format("1 server, {} namespace(s), {} table(s), {} snapshot(s)",
                            databases.size(), tables,
                            ReadableSnapshots(call.warehouse, call.access).size()));
}

}  // namespace colonnade::hbase
