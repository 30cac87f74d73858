#include "remote/client/remote_database.h"

#include <utility>

#include "api/result_set.h"
#include "arrow_io/arrow_import.h"
#include "remote/client/remote_scan.h"
#include "remote/client/remote_sql.h"
#include "remote/wire/operations.h"

namespace colonnade::remote {
namespace {

class RemoteTable final : public Table {
 public:
  RemoteTable(std::shared_ptr<Pool> pool, std::string_view name)
      : pool_(std::move(pool)), name_(name) {}

  std::vector<CellResult> Batch(std::span<const RowMutation> rows, Durability durability) override {
    return pool_->Write(kBatch, name_, rows, durability);
  }
  bool CheckAndApply(const CellCheck& check, const RowMutation& row,
                     Durability durability) override {
    return pool_->Write(kCheckAndApply, name_, check, row, durability);
  }
  int64_t Increment(std::string key, std::string family, std::string qualifier,
                    int64_t amount) override {
    return pool_->Write(kIncrement, name_, key, family, qualifier, amount);
  }
  std::string Append(std::string key, std::string family, std::string qualifier,
                     std::string suffix) override {
    return pool_->Write(kAppend, name_, key, family, qualifier, suffix);
  }

  Row Get(std::string_view key, const ReadOptions& options) const override {
    return pool_->Read(kGet, name_, key, options);
  }
  std::vector<Row> MultiGet(std::span<const std::string> keys,
                            const ReadOptions& options) const override {
    return pool_->Read(kMultiGet, name_, keys, options);
  }
  Scanner Scan(const ScanOptions& options) const override {
    return Scanner(OpenRemoteScan(*pool_, name_, options, scan_lengths_));
  }

 private:
  const std::shared_ptr<Pool> pool_;
  const std::string name_;
  const std::shared_ptr<ScanLengths> scan_lengths_ = std::make_shared<ScanLengths>();
};

class RemoteSession final : public Session {
 public:
  explicit RemoteSession(Pool& pool) : sql_(std::make_shared<RemoteSql>(pool)) {}

  std::unique_ptr<ResultSet> Execute(std::string_view statement,
                                     const std::vector<Parameter>& parameters) override {
    return MakeResultSet(sql_->Execute(statement, {}, parameters), nullptr);
  }
  uint64_t ExecuteMany(std::string_view statement,
                       const std::vector<std::vector<Parameter>>& rows) override {
    return sql_->ExecuteMany(statement, rows);
  }
  StatementDescription Describe(std::string_view statement,
                                const std::vector<Parameter>& parameters) override {
    return MakeDescription(sql_->Describe(statement, parameters));
  }
  uint64_t Ingest(std::string_view table, ArrowArrayStream& rows,
                  const IngestOptions& options) override {
    return sql_->Ingest(table, *ImportArrowStream(rows), options);
  }
  void Cancel() override {
    sql_->conversation().NoteCancel();
    sql_->conversation().SendCancel();
  }

 private:
  const std::shared_ptr<RemoteSql> sql_;
};

class RemoteDatabase final : public Database {
 public:
  explicit RemoteDatabase(std::shared_ptr<Pool> pool) : pool_(std::move(pool)) {}

  void CreateNamespace(const std::string& name) override { pool_->Write(kCreateNamespace, name); }
  void DropNamespace(const std::string& name) override { pool_->Write(kDropNamespace, name); }
  std::vector<std::string> ListNamespaces() const override { return pool_->Read(kListNamespaces); }

  std::shared_ptr<Table> CreateTable(std::string_view name, const TableOptions& options) override {
    pool_->Write(kCreateTable, name, options);
    return std::make_shared<RemoteTable>(pool_, name);
  }
  std::shared_ptr<Table> OpenTable(std::string_view name) override {
    pool_->Read(kOpenTable, name);
    return std::make_shared<RemoteTable>(pool_, name);
  }
  bool HasTable(std::string_view name) const override { return pool_->Read(kHasTable, name); }
  std::vector<std::string> ListTables(const std::string& in_namespace) const override {
    return pool_->Read(kListTables, in_namespace);
  }
  TableOptions DescribeTable(std::string_view name) const override {
    return pool_->Read(kDescribeTable, name);
  }
  void AlterTable(std::string_view name, const TableOptions& options) override {
    pool_->Write(kAlterTable, name, options);
  }
  void TruncateTable(std::string_view name) override { pool_->Write(kTruncateTable, name); }
  void DropTable(std::string_view name) override { pool_->Write(kDropTable, name); }

  std::unique_ptr<Session> NewSession() override { return std::make_unique<RemoteSession>(*pool_); }

 private:
  const std::shared_ptr<Pool> pool_;
};

}  // namespace

std::shared_ptr<Database> OpenRemoteDatabase(std::shared_ptr<Pool> pool) {
  return std::make_shared<RemoteDatabase>(std::move(pool));
}

}  // namespace colonnade::remote
