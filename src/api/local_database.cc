#include "api/local_database.h"

#include <memory>
#include <utility>

#include "api/local_table.h"
#include "api/result_set.h"
#include "api/sql_session.h"
#include "api/table_options.h"
#include "arrow_io/arrow_import.h"
#include "base/readable.h"
#include "cells/wide_table.h"
#include "tables/wide/wide_name.h"

namespace colonnade {
namespace {

class LocalSession final : public Session {
 public:
  LocalSession(std::shared_ptr<Instance> instance, const Access& access)
      : shared_(std::make_shared<Shared>(std::move(instance), access)) {}

  std::unique_ptr<ResultSet> Execute(std::string_view statement,
                                     const std::vector<Parameter>& parameters) override {
    return MakeResultSet(shared_->session.Execute(statement, {}, parameters), shared_);
  }
  uint64_t ExecuteMany(std::string_view statement,
                       const std::vector<std::vector<Parameter>>& rows) override {
    return shared_->session.ExecuteMany(statement, rows);
  }
  StatementDescription Describe(std::string_view statement,
                                const std::vector<Parameter>& parameters) override {
    return MakeDescription(shared_->session.Describe(statement, parameters));
  }
  uint64_t Ingest(std::string_view table, ArrowArrayStream& rows,
                  const IngestOptions& options) override {
    return shared_->session.Ingest(table, *ImportArrowStream(rows), options);
  }
  void Cancel() override { shared_->session.Cancel(); }

 private:
  // With the session's results.
  struct Shared {
    Shared(std::shared_ptr<Instance> open, const Access& access)
        : instance(std::move(open)), session(*instance, access) {}

    std::shared_ptr<Instance> instance;
    SqlSession session;
  };

  const std::shared_ptr<Shared> shared_;
};

class LocalDatabase final : public Database {
 public:
  LocalDatabase(std::shared_ptr<Instance> instance, Access access, size_t max_get_bytes)
      : instance_(std::move(instance)),
        warehouse_(instance_->warehouse()),
        access_(std::make_shared<Access>(std::move(access))),
        max_get_bytes_(max_get_bytes) {}

  void CreateNamespace(const std::string& name) override {
    access_->Require(Right::kAdmin, name);
    warehouse_.CreateDatabase(name);
  }
  void DropNamespace(const std::string& name) override {
    access_->Require(Right::kAdmin, name);
    warehouse_.DropDatabase(name, /*cascade=*/false);
  }
  std::vector<std::string> ListNamespaces() const override {
    return Readable(warehouse_.ListDatabases(), *access_);
  }

  std::shared_ptr<Table> CreateTable(std::string_view name, const TableOptions& options) override {
    TableSchema schema{.groups = {}};
    ApplyOptions(options, schema);
    warehouse_.CreateWideTable(NameFor(Right::kAdmin, name), std::move(schema));
    return OpenTable(name);
  }
  std::shared_ptr<Table> OpenTable(std::string_view name) override {
    return OpenLocalTable(instance_, ParseWideName(name), access_, max_get_bytes_);
  }
  bool HasTable(std::string_view name) const override {
    return warehouse_.FindWideTable(NameFor(Right::kRead, name)) != nullptr;
  }
  std::vector<std::string> ListTables(const std::string& in_namespace) const override {
    access_->Require(Right::kRead, in_namespace);
    return warehouse_.ListWideTables(in_namespace);
  }
  TableOptions DescribeTable(std::string_view name) const override {
    return OptionsOf(OpenWideTable(warehouse_, NameFor(Right::kRead, name))->schema());
  }
  void AlterTable(std::string_view name, const TableOptions& options) override {
    warehouse_.admin().Alter(
        NameFor(Right::kAdmin, name), [&](TableSchema& schema) { ApplyOptions(options, schema); },
        CancelToken());
  }
  void TruncateTable(std::string_view name) override {
    warehouse_.admin().Truncate(NameFor(Right::kAdmin, name));
  }
  void DropTable(std::string_view name) override {
    warehouse_.DropWideTable(NameFor(Right::kAdmin, name));
  }

  std::unique_ptr<Session> NewSession() override {
    return std::make_unique<LocalSession>(instance_, *access_);
  }

 private:
  TableName NameFor(Right right, std::string_view label) const {
    TableName name = ParseWideName(label);
    access_->Require(right, name.database);
    return name;
  }

  const std::shared_ptr<Instance> instance_;
  Warehouse& warehouse_;
  const std::shared_ptr<const Access> access_;
  const size_t max_get_bytes_;
};

}  // namespace

std::shared_ptr<Database> OpenLocalDatabase(std::shared_ptr<Instance> instance, Access access,
                                            size_t max_get_bytes) {
  return std::make_shared<LocalDatabase>(std::move(instance), std::move(access), max_get_bytes);
}

}  // namespace colonnade
