#include <set>

#include "hql/parse/fault.h"
#include "hql/statements/statements.h"
#include "sql/parse/names.h"

namespace colonnade::hql {
namespace {

std::string ParentOf(const std::string& database) {
  const size_t slash = database.rfind('/');
  return slash == std::string::npos ? std::string(kDefaultDatabase) : database.substr(0, slash);
}

// Those that the user may read, without their parent's path.
std::vector<std::string> ChildrenOf(const std::string& database, const Context& context) {
  std::vector<std::string> children;
  for (const std::string& name : context.warehouse().ListDatabases()) {
    if (name != kDefaultDatabase && ParentOf(name) == database &&
        context.access.Allows(Right::kRead, name)) {
      children.push_back(name.substr(name.rfind('/') + 1));
    }
  }
  return children;
}

std::vector<std::string> CurrentTables(const Context& context) {
  context.RequireDatabase(context.database);
  if (!context.access.Allows(Right::kRead, context.database)) return {};
  std::vector<std::string> tables = context.warehouse().ListWideTables(context.database);
  if (context.IsMetadata(kMetadataTable) && !context.FindTable(kMetadataTable)) {
    tables.emplace_back(kMetadataTable);
  }
  return tables;
}

void PrintSorted(const std::multiset<std::string>& lines, Host& host) {
  std::string text;
  for (const std::string& line : lines) text += line + '\n';
  host.Print(text);
}

}  // namespace

void Run(const CreateNamespace& create, Context& context) {
  const std::string database = context.DatabaseAt(create.path);
  if (context.HasDatabase(database)) {
    if (create.if_not_exists) return;
    Refuse(Fault::kNamespaceExists, "Namespace '{}' already exists", NamespacePath(database));
  }
  context.RequireDatabase(ParentOf(database));
  context.warehouse().CreateDatabase(database);
}

void Run(const DropNamespace& drop, Context& context) {
  const std::string database = context.DatabaseAt(drop.path);
  if (drop.if_exists && !context.HasDatabase(database)) return;
  context.RequireDatabase(database);
  if (database == kDefaultDatabase) Refuse(Fault::kBadCommand, "The root cannot be dropped");
  Warehouse& warehouse = context.warehouse();
  for (const auto& names : {ChildrenOf(database, context), warehouse.ListWideTables(database),
                            warehouse.ListTables(database)}) {
    if (!names.empty()) {
      Refuse(Fault::kBadCommand, "Namespace '{}' is not empty: it holds '{}'",
             NamespacePath(database), names.front());
    }
  }
  warehouse.DropDatabase(database, /*cascade=*/false);
}

void Run(const Use& use, Context& context) {
  std::string database = context.DatabaseAt(use.path);
  context.RequireDatabase(database);
  context.database = std::move(database);
}

void Run(const ShowTables&, Context& context) {
  std::multiset<std::string> lines;
  for (const std::string& table : CurrentTables(context)) lines.insert(UpperName(table));
  PrintSorted(lines, context.host);
}

void Run(const GetListing&, Context& context) {
  const std::vector<std::string> tables = CurrentTables(context);
  std::multiset<std::string> lines(tables.begin(), tables.end());
  for (const std::string& child : ChildrenOf(context.database, context)) {
    lines.insert(child + "\t(namespace)");
  }
  PrintSorted(lines, context.host);
}

}  // namespace colonnade::hql
