#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/cancel.h"
#include "base/resources.h"
#include "expr/expr.h"
#include "scan/table_data.h"
#include "store/store.h"
#include "tables/sql_table.h"
#include "tables/table_writer.h"
#include "tables/wide/wide_admin.h"

namespace colonnade {

class WideTable;
struct AttachedDatabase;

// A table that a query reads, and a condition on its columns (by position) that every wanted row
// meets, or nullptr. The condition only lets the read be narrowed; other rows may come too.
struct TableRead {
  std::shared_ptr<const SqlTable> table;
  ExprPtr filter;
};

struct PartitionEntry {
  std::vector<Value> values;
  // In a table with a location: the partition's folder, absolute or within the table's. If empty,
  // the one that PartitionName gives.
  std::string location;
};

// A partition that does not exist is passed over. The one partition of an unpartitioned table has
// no values.
struct PartitionChanges {
  std::vector<PartitionEntry> add;  // After `drop`. One that exists is left as it is.
  std::vector<std::vector<Value>> drop;
  std::vector<std::vector<Value>> truncate;
  std::vector<std::vector<Value>> compact;  // Rewritten in as few segments as can be.
};

// What the nodes of a cluster share.
struct ClusterStore {
  std::unique_ptr<Store> store;
  std::string storage;  // The URL under which its files are.
};

// All the tables of one database. Thread-safe. Each change is atomic and durable.
// Missing and duplicate names throw kNotFound and kAlreadyExists.
class Warehouse {
 public:
  // Creates the folder if need be. Throws kConflict if another process has it open. In a cluster it
  // is only this node's cache.
  Warehouse(const std::filesystem::path& folder, Resources& resources, ClusterStore cluster = {});
  ~Warehouse();

  // A Hive database is also an HBase namespace and an HQL one. `a/b` lies within `a`, which must
  // exist. HQL's root is `default`, whose children are written without it.
  void CreateDatabase(const std::string& name, const DatabaseInfo& info = {});
  DatabaseInfo DescribeDatabase(const std::string& name) const;
  void AlterDatabase(const std::string& name, const std::function<void(DatabaseInfo&)>& edit);
  // Throws kInvalid if it holds tables or databases, unless `cascade`.
  void DropDatabase(const std::string& name, bool cascade);
  std::vector<std::string> ListDatabases() const;

  std::shared_ptr<WideTable> CreateWideTable(const TableName& name, TableSchema schema);
  // Returns nullptr if there is none.
  std::shared_ptr<WideTable> FindWideTable(const TableName& name) const;
  void DropWideTable(const TableName& name);
  std::vector<std::string> ListWideTables(const std::string& database) const;
  WideAdmin admin() { return WideAdmin(*state_); }

  // For front ends that ignore case: the stored spelling of a name, or nothing. Throws kInvalid
  // if several match. The database must be spelt as it is stored.
  std::optional<TableName> MatchWideTable(const TableName& name) const;

  // Grows with every change to the catalog, so that a table that was found need be found again
  // only then. Takes no lock, unless a peer has made one.
  uint64_t catalog_version() const;
  // For reading several wide tables, or one several times, at one moment.
  std::shared_ptr<const Snapshot> TakeSnapshot();

  // The table comes to exist, with the rows appended, when the writer commits. A mapping's wide
  // table is made too, unless it exists; then it must have the mapped families.
  // If `replace`, any table of that name is dropped in the same step.
  std::unique_ptr<TableWriter> CreateTable(SqlTable table, const InsertOptions& options,
                                           const CancelToken& cancel, bool replace = false);
  // Returns nullptr if there is none.
  std::shared_ptr<const SqlTable> FindTable(const TableName& name, SessionId session = 0) const;
  // Likewise, for a name in lower case that may be stored in another. Throws kInvalid if several
  // match and none exactly.
  std::shared_ptr<const SqlTable> MatchTable(const TableName& name) const;
  // Drops a mapping's wide table too, unless the table is external and not marked for purging.
  // A location's files stay.
  void DropTable(const TableName& name, SessionId session = 0);
  // Views included.
  std::vector<std::string> ListTables(const std::string& database, SessionId session = 0) const;

  // Replaces, all at once, what is attached to these databases; nullptr detaches. Nothing of it is
  // stored. One Read sees the attached tables as they are at one moment.
  void Attach(const std::map<std::string, std::shared_ptr<const AttachedDatabase>>& databases);
  // Where whoever attaches tables keeps a record of them.
  Store& store();
  // Empty unless that has peers. Then `refresh` is called before each look at the catalog.
  const std::string& storage() const;
  void FollowAttached(std::function<void()> refresh);

  // A table that is made with this id is seen only by those who give it, and is gone when the
  // folder is next opened.
  SessionId NewSessionId();
  void DropTemporaryTables(SessionId session);

  // From here on, a table that was dropped since it was found throws kNotFound, and one whose
  // revision has changed kConflict.

  // By their values.
  std::vector<PartitionEntry> ListPartitions(const SqlTable& table) const;
  void ChangePartitions(const SqlTable& table, const PartitionChanges& changes,
                        const CancelToken& cancel);

  // Refuses a view and a table with a location.
  // A mapped `table` may be a copy without some of its cell columns, which then keep their cells.
  std::unique_ptr<TableWriter> Insert(const std::shared_ptr<const SqlTable>& table,
                                      const InsertOptions& options, const CancelToken& cancel);

  // Returns each table at one and the same snapshot, which holds every write acknowledged so far.
  // That snapshot is put in `taken`, if given.
  std::vector<std::shared_ptr<const TableData>> Read(
      std::span<const TableRead> reads, const CancelToken& cancel,
      std::shared_ptr<const Snapshot>* taken = nullptr);

  // Call when a scan throws kDamaged. Discards the damaged mirrors, which the next Read rebuilds,
  // and returns whether there were any.
  bool DiscardDamagedMirrors();

  // Does now what is otherwise done in the background: catches mirrors up, merges and saves them.
  void Settle(const CancelToken& cancel);

  // For check and backup, which work on what is stored rather than on tables.
  WarehouseState& state() { return *state_; }

 private:
  friend class TableEditor;

  std::unique_ptr<WarehouseState> state_;
};

}  // namespace colonnade
