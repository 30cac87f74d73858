#include <algorithm>

#include "absl/strings/ascii.h"
#include "hql/parse/fault.h"
#include "hql/schema/create_text.h"
#include "hql/schema/schema_editor.h"
#include "hql/schema/schema_xml.h"
#include "hql/statements/statements.h"

namespace colonnade::hql {
namespace {

std::string ReadSchemaFile(const std::string& path, Host& host) {
  std::string xml(kMaxSchemaXmlBytes + 1, '\0');
  xml.resize(host.OpenInput(path).Read(xml));
  if (xml.size() > kMaxSchemaXmlBytes) {
    Refuse(Fault::kBadSchema, "{} is over the limit of {} MiB for a schema", path,
           kMaxSchemaXmlBytes >> 20);
  }
  return xml;
}

// The name must be free in any case of letters, unless `renamed` holds it.
TableName NewTableName(const std::string& path, const Context& context,
                       const std::optional<TableName>& renamed = std::nullopt) {
  TableName name = context.TableAt(path);
  context.RequireDatabase(name.database);
  // Hypertable keeps `^` for its index tables.
  if (name.name.starts_with('^') || std::ranges::any_of(name.name, absl::ascii_iscntrl)) {
    Refuse(Fault::kBadCommand, "A table's name cannot begin with '^' or hold control characters");
  }
  const std::optional<TableName> holder = context.FindTable(path);
  if (context.IsMetadata(path) || (holder && (holder != renamed || holder == name))) {
    Refuse(Fault::kTableExists, "Table '{}' already exists", holder.value_or(name).name);
  }
  return name;
}

TableSchema SchemaFor(const CreateTable& create, const Context& context) {
  if (create.like) {
    TableSchema schema = WithoutSpaces(context.OpenTable(*create.like)->schema());
    schema.time_unit = TimeUnit::kNanoseconds;
    schema.enabled = true;
    return schema;
  }
  TableSchema schema = EmptySchema(create.options);
  if (create.schema_file) ApplySchemaXml(ReadSchemaFile(*create.schema_file, context.host), schema);
  // SHOW CREATE TABLE lists dropped families so, and its text must run.
  for (const std::string& name : SchemaEditor(schema).Add(create.definitions)) {
    context.host.Warn(fmt::format(
        "Warning: an access group lists '{}', which is not declared. It is left out.", name));
  }
  return schema;
}

}  // namespace

void Run(const CreateTable& create, Context& context) {
  const TableName name = NewTableName(create.table, context);
  context.warehouse().CreateWideTable(name, SchemaFor(create, context));
}

void Run(const AlterTable& alter, Context& context) {
  const TableName name = context.RequireTable(alter.table);
  const std::string xml = alter.schema_file ? ReadSchemaFile(*alter.schema_file, context.host) : "";
  const auto edit = [&](TableSchema& schema) {
    if (alter.schema_file) ApplySchemaXml(xml, schema);
    SchemaEditor(schema).Alter(alter.steps);
  };
  context.warehouse().admin().Alter(name, edit, context.cancel);
}

void Run(const DropTable& drop, Context& context) {
  if (drop.if_exists && !context.FindTable(drop.table)) return;
  context.warehouse().DropWideTable(context.RequireTable(drop.table));
}

void Run(const RenameTable& rename, Context& context) {
  const TableName name = context.RequireTable(rename.table);
  context.warehouse().admin().Rename(name, NewTableName(rename.new_name, context, name));
}

void Run(const ExistsTable& exists, Context& context) {
  const bool found = context.FindTable(exists.table) || context.IsMetadata(exists.table);
  context.host.Print(found ? "true\n" : "false\n");
}

void Run(const ShowCreateTable& show, Context& context) {
  const std::string text = CreateTableText(context.RequireTable(show.table).name,
                                           context.OpenTable(show.table)->schema());
  context.host.Print(fmt::format("\n{}\n\n", text));
}

void Run(const DescribeTable& describe, Context& context) {
  context.host.Print(SchemaXml(context.OpenTable(describe.table)->schema(), describe.with_ids));
}

void Run(const RebuildIndices& rebuild, Context& context) {
  context.OpenTable(rebuild.table)->RebuildIndexes(context.cancel);
}

void Run(const Compact& compact, Context& context) {
  if (compact.table) {
    context.OpenTable(*compact.table)->Compact();
    return;
  }
  const Warehouse& warehouse = context.warehouse();
  for (const std::string& database : warehouse.ListDatabases()) {
    for (const std::string& name : warehouse.ListWideTables(database)) {
      context.cancel.ThrowIfCancelled();
      const std::shared_ptr<WideTable> table = warehouse.FindWideTable({database, name});
      if (table && table->schema().enabled) table->Compact();
    }
  }
}

}  // namespace colonnade::hql
