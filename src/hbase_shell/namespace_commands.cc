#include <algorithm>
#include <utility>

#include "base/error.h"
#include "hbase_shell/arguments.h"
#include "hbase_shell/call.h"

namespace colonnade::hbase {
namespace {

const std::string& NameOf(const Call& call) {
  const std::string& name = TextOf(call.arguments.front(), "The namespace's name");
  call.access.Require(call.right, name);
  return name;
}

const std::string& ExistingNameOf(const Call& call) {
  call.RequireNamespace(NameOf(call));
  return NameOf(call);
}

bool IsStored(const Call& call, std::string_view name) {
  return std::ranges::count(call.warehouse.ListDatabases(), name) > 0;
}

}  // namespace

void CreateNamespace(const Call& call) {
  const std::string& name = NameOf(call);
  CheckNamespaceName(name);
  if (name == kSystemNamespace || IsStored(call, name)) {
    Fail(ErrorCode::kAlreadyExists, "Namespace already exists: {}!", name);
  }
  if (call.arguments.size() > 1) call.out.Warn("A namespace's properties are ignored");
  call.warehouse.CreateDatabase(name);
}

void DropNamespace(const Call& call) {
  const std::string& name = ExistingNameOf(call);
  if (name == kSystemNamespace || name == kDefaultDatabase) {
    Fail(ErrorCode::kInvalid, "Reserved namespace {} cannot be removed.", name);
  }
  const size_t wide = call.warehouse.ListWideTables(name).size();
  const size_t sql = call.warehouse.ListTables(name).size();
  if (wide + sql > 0) {
    Fail(ErrorCode::kInvalid, "Only empty namespaces can be removed. Namespace {} has {} {}tables",
         name, wide > 0 ? wide : sql, wide > 0 ? "" : "SQL ");
  }
  call.warehouse.DropDatabase(name, false);
}

void DescribeNamespace(const Call& call) {
  call.out.Line(fmt::format("DESCRIPTION\n{{NAME => '{}'}}", Printable(ExistingNameOf(call))));
}

void ListNamespaces(const Call& call) {
  std::vector<std::string> names = call.Namespaces();
  if (!IsStored(call, kSystemNamespace)) names.emplace_back(kSystemNamespace);
  const ByteTest pattern = call.NamePattern();
  std::erase_if(names, [&](const std::string& name) { return !pattern.Matches(name); });
  call.PrintList("NAMESPACE", std::move(names));
}

void ListNamespaceTables(const Call& call) {
  const std::string& name = ExistingNameOf(call);
  call.PrintList("TABLE", IsStored(call, name) ? call.warehouse.ListWideTables(name)
                                               : std::vector<std::string>());
}

}  // namespace colonnade::hbase
