#include "hbase_gateway/core/admin.h"

#include <algorithm>
#include <utility>

#include "cells/wide_table.h"
#include "hbase_gateway/core/faults.h"
#include "hbase_rules/families.h"
#include "hbase_rules/names.h"
#include "tables/catalog/catalog.h"

namespace colonnade::hbase {

std::string RegionName(const TableName& table) {
  return fmt::format("{},,{}", WideTableLabel(table), kRegionId);
}

void RequireEnabled(const WideTable& table, const TableName& name, bool enabled) {
  if (table.schema().enabled == enabled) return;
  throw NamedFault(
      ErrorCode::kInvalid, enabled ? "TableNotEnabledException" : "TableNotDisabledException",
      fmt::format("{} is {}.", WideTableLabel(name), enabled ? "disabled" : "enabled"));
}

std::vector<std::string> Admin::Namespaces() const {
  std::vector<std::string> names = warehouse_.ListDatabases();
  if (std::ranges::count(names, kSystemNamespace) == 0) names.emplace_back(kSystemNamespace);
  std::erase_if(names,
                [&](const std::string& name) { return !access_.Allows(Right::kRead, name); });
  std::ranges::sort(names);
  return names;
}

void Admin::RequireNamespace(const std::string& name) const {
  access_.Require(Right::kRead, name);
  if (std::ranges::count(Namespaces(), name) == 0) {
    throw NamedFault(ErrorCode::kNotFound, "NamespaceNotFoundException", Printable(name));
  }
}

void Admin::CreateNamespace(const std::string& name) const {
  access_.Require(Right::kAdmin, name);
  CheckNamespaceName(name);
  if (std::ranges::count(Namespaces(), name) > 0) {
    throw NamedFault(ErrorCode::kAlreadyExists, "NamespaceExistException", name);
  }
  warehouse_.CreateDatabase(name);
}

void Admin::DropNamespace(const std::string& name) const {
  access_.Require(Right::kAdmin, name);
  const bool reserved = name == kSystemNamespace || name == kDefaultDatabase;
  if (reserved || !Tables(name).empty()) {
    throw NamedFault(ErrorCode::kInvalid, "constraint.ConstraintException",
                     fmt::format("Namespace {} {}, and cannot be removed", name,
                                 reserved ? "is reserved" : "has tables"));
  }
  warehouse_.DropDatabase(name, /*cascade=*/false);
}

std::vector<TableName> Admin::Tables() const {
  std::vector<TableName> tables;
  for (const std::string& database : warehouse_.ListDatabases()) {
    if (!access_.Allows(Right::kRead, database)) continue;
    for (std::string& name : warehouse_.ListWideTables(database)) {
      tables.push_back({database, std::move(name)});
    }
  }
  return tables;
}

std::vector<TableName> Admin::Tables(const std::string& in_namespace) const {
  RequireNamespace(in_namespace);
  std::vector<TableName> tables = Tables();
  std::erase_if(tables, [&](const TableName& table) { return table.database != in_namespace; });
  return tables;
}

bool Admin::Exists(const TableName& name) const {
  access_.Require(Right::kRead, name.database);
  return warehouse_.FindWideTable(name) != nullptr;
}

std::shared_ptr<WideTable> Admin::Find(const TableName& name, Right right) const {
  access_.Require(right, name.database);
  if (std::shared_ptr<WideTable> table = warehouse_.FindWideTable(name)) return table;
  throw NamedFault(ErrorCode::kNotFound, "TableNotFoundException",
                   Printable(WideTableLabel(name)) + ": table does not exist");
}

void Admin::Create(const TableName& name, const Edit& edit) const {
  access_.Require(Right::kAdmin, name.database);
  CheckName("table", name.name);
  if (name.database == kSystemNamespace) {
    Fail(ErrorCode::kInvalid, "The namespace hbase is reserved. Choose another.");
  }
  RequireNamespace(name.database);
  if (Exists(name)) {
    throw NamedFault(ErrorCode::kAlreadyExists, "TableExistsException", WideTableLabel(name));
  }
  TableSchema schema;
  edit(schema);
  RequireAFamily(schema);
  warehouse_.CreateWideTable(name, std::move(schema));
}

void Admin::Alter(const TableName& name, const Edit& edit) const {
  Find(name, Right::kAdmin);
  const auto checked_edit = [&](TableSchema& schema) {
    edit(schema);
    RequireAFamily(schema);
  };
  warehouse_.admin().Alter(name, checked_edit, CancelToken());
}

void Admin::SetEnabled(const TableName& name, bool enabled) const {
  RequireState(name, !enabled);
  warehouse_.admin().SetEnabled(name, enabled);
}

void Admin::Drop(const TableName& name) const {
  RequireState(name, /*enabled=*/false);
  warehouse_.DropWideTable(name);
}

void Admin::Truncate(const TableName& name) const {
  RequireState(name, /*enabled=*/false);
  warehouse_.admin().Truncate(name);
}

void Admin::RequireState(const TableName& name, bool enabled) const {
  RequireEnabled(*Find(name, Right::kAdmin), name, enabled);
}

}  // namespace colonnade::hbase
