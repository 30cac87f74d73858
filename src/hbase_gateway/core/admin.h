#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/access.h"
#include "tables/warehouse.h"

namespace colonnade::hbase {

// Where the one region of every table is said to be.
inline constexpr int64_t kRegionId = 1;
inline constexpr const char* kRegionHost = "localhost";
std::string RegionName(const TableName& table);

inline constexpr const char* kClusterId = "colonnade";

// Tables and namespaces under HBase's rules, for one user. Listings leave out what the user may not
// read. Failures carry HBase's names for them.
class Admin {
 public:
  using Edit = std::function<void(TableSchema&)>;

  Admin(Warehouse& warehouse, const Access& access) : warehouse_(warehouse), access_(access) {}

  std::vector<std::string> Namespaces() const;
  void RequireNamespace(const std::string& name) const;
  void CreateNamespace(const std::string& name) const;
  void DropNamespace(const std::string& name) const;

  std::vector<TableName> Tables() const;
  std::vector<TableName> Tables(const std::string& in_namespace) const;
  bool Exists(const TableName& name) const;
  // It may be disabled.
  std::shared_ptr<WideTable> Find(const TableName& name, Right right = Right::kRead) const;

  // `edit` gives the new table its families.
  void Create(const TableName& name, const Edit& edit) const;
  void Alter(const TableName& name, const Edit& edit) const;
  // The table must be in the other state.
  void SetEnabled(const TableName& name, bool enabled) const;
  // For these the table must be disabled.
  void Drop(const TableName& name) const;
  void Truncate(const TableName& name) const;

 private:
  void RequireState(const TableName& name, bool enabled) const;

  Warehouse& warehouse_;
  const Access& access_;
};

// Throws unless the table is in that state.
void RequireEnabled(const WideTable& table, const TableName& name, bool enabled = true);

}  // namespace colonnade::hbase
