// The public interface, over a folder that this process has open.

#include <memory>
#include <utility>

#include "api/instance.h"
#include "api/local_table.h"
#include "api/result_set.h"
#include "api/sql_session.h"
#include "api/table_options.h"
#include "cells/wide_table.h"
#include "colonnade/database.h"
#include "tables/wide_name.h"

namespace colonnade {
namespace {

class LocalSession final : public Session {
 public:
  explicit LocalSession(std::shared_ptr<Instance> instance)
      : shared_(std::make_shared<Shared>(std::move(instance))) {}

  std::unique_ptr<ResultSet> Execute(std::string_view statement,
                                     const std::vector<Parameter>& parameters) override {
    return MakeResultSet(shared_->session.Execute(statement, {}, parameters), shared_);
  }
  void Cancel() override { shared_->session.Cancel(); }

 private:
  // With the session's results.
  struct Shared {
    explicit Shared(std::shared_ptr<Instance> open)
        : instance(std::move(open)), session(*instance) {}

    std::shared_ptr<Instance> instance;
    SqlSession session;
  };

  const std::shared_ptr<Shared> shared_;
};

class LocalDatabase final : public Database {
 public:
  explicit LocalDatabase(std::shared_ptr<Instance> instance)
      : instance_(std::move(instance)), warehouse_(instance_->warehouse()) {}

  void CreateNamespace(const std::string& name) override { warehouse_.CreateDatabase(name); }
  void DropNamespace(const std::string& name) override {
    warehouse_.DropDatabase(name, /*cascade=*/false);
  }
  std::vector<std::string> ListNamespaces() const override { return warehouse_.ListDatabases(); }

  std::shared_ptr<Table> CreateTable(std::string_view name, const TableOptions& options) override {
    TableSchema schema{.groups = {}};
    ApplyOptions(options, schema);
    warehouse_.CreateWideTable(ParseWideName(name), std::move(schema));
    return OpenTable(name);
  }
  std::shared_ptr<Table> OpenTable(std::string_view name) override {
    return OpenLocalTable(instance_, ParseWideName(name));
  }
  bool HasTable(std::string_view name) const override {
    return warehouse_.FindWideTable(ParseWideName(name)) != nullptr;
  }
  std::vector<std::string> ListTables(const std::string& in_namespace) const override {
    return warehouse_.ListWideTables(in_namespace);
  }
  TableOptions DescribeTable(std::string_view name) const override {
    return OptionsOf(OpenWideTable(warehouse_, ParseWideName(name))->schema());
  }
  void AlterTable(std::string_view name, const TableOptions& options) override {
    warehouse_.admin().Alter(
        ParseWideName(name), [&](TableSchema& schema) { ApplyOptions(options, schema); },
        CancelToken());
  }
  void TruncateTable(std::string_view name) override {
    warehouse_.admin().Truncate(ParseWideName(name));
  }
  void DropTable(std::string_view name) override { warehouse_.DropWideTable(ParseWideName(name)); }

  std::unique_ptr<Session> NewSession() override {
    return std::make_unique<LocalSession>(instance_);
  }

 private:
  const std::shared_ptr<Instance> instance_;
  Warehouse& warehouse_;
};

}  // namespace

std::shared_ptr<Database> Database::Open(const std::string& folder,
                                         const DatabaseOptions& options) {
  return std::make_shared<LocalDatabase>(std::make_shared<Instance>(folder, options));
}

}  // namespace colonnade
