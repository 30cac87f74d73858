#include <algorithm>
#include <utility>

#include "api/sql_session.h"
#include "hbase_shell/shell_session.h"
#include "load/import_target.h"
#include "shells/words.h"
#include "shells/workbench.h"

namespace colonnade {
namespace {

class LocalSqlShell final : public DirectSqlShell {
 public:
  LocalSqlShell(Instance& instance, const Access& access)
      : warehouse_(instance.warehouse()), access_(access), session_(instance, access) {}

  Result Execute(std::string_view statement, TextPosition origin,
                 std::span<const Parameter> parameters) override {
    return session_.Execute(statement, origin, parameters);
  }
  const std::string& current_database() const override { return session_.current_database(); }
  Vocabulary WordsFor(const Typed& typed) override {
    return SqlWords(warehouse_, access_, current_database(), typed);
  }
  SqlSession& session() override { return session_; }
  void Cancel() override { session_.Cancel(); }

 private:
  const Warehouse& warehouse_;
  const Access& access_;
  SqlSession session_;
};

class LocalHqlShell final : public HqlShell {
 public:
  LocalHqlShell(Instance& instance, const Access& access, hql::Host& host,
                const HqlSettings& settings)
      : warehouse_(instance.warehouse()),
        access_(access),
        session_(instance, host, access, settings.zone) {
    if (settings.times_as_nanoseconds) session_.PrintTimesAsNanoseconds();
  }

  hql::Session::Outcome Execute(std::string_view statement, TextPosition origin) override {
    return session_.Execute(statement, origin);
  }
  void UseNamespace(std::string_view path) override { session_.UseNamespace(path); }
  Vocabulary WordsFor(const Typed& typed) override {
    return HqlWords(warehouse_, access_, session_.current_database(), typed);
  }
  void Cancel() override { session_.Cancel(); }

 private:
  const Warehouse& warehouse_;
  const Access& access_;
  hql::Session session_;
};

class LocalHBaseShell final : public HBaseShell {
 public:
  LocalHBaseShell(Instance& instance, const Access& access, const hbase::Settings& settings)
      : warehouse_(instance.warehouse()), access_(access), session_(warehouse_, access, settings) {}

  bool Run(std::span<const hbase::Token> command, const hbase::Console& console) override {
    cancel_.Reset();
    return session_.Run(command, console, cancel_);
  }
  Vocabulary WordsFor(const Typed& typed) override {
    return HBaseWords(warehouse_, access_, typed);
  }
  void Cancel() override { cancel_.Cancel(); }

 private:
  Warehouse& warehouse_;
  const Access& access_;
  hbase::ShellSession session_;
  CancelToken cancel_;
};

std::string DescribeNewTable(const SqlTable& table) {
  std::string text =
      fmt::format("Created {} {}", table.mapping ? "wide table" : "table", table.name.name);
  size_t width = 0;
  for (const SqlColumn& column : table.columns) width = std::max(width, column.name.size());
  for (size_t i = 0; i < table.columns.size(); ++i) {
    const bool is_key =
        table.mapping && table.mapping->columns[i].kind == ColumnMapping::Kind::kKey;
    text += fmt::format("\n  {:<{}}  {}{}", table.columns[i].name, width,
                        table.columns[i].type.ToString(), is_key ? "  (row key)" : "");
  }
  return text;
}

class LocalImporter final : public Importer {
 public:
  LocalImporter(Instance& instance, const Access& access) : instance_(instance), access_(access) {}

  Outcome Run(const ImportOptions& options, const Progress& progress) override {
    // Before the files are fetched, so that a refusal is quick, and after, since that takes time.
    RequireRight(options);
    ImportOptions here = options;
    for (std::string& file : here.files) file = access_.ResolveFile(file, Access::Side::kClient);
    RequireRight(options);

    ImportReport report = Import(here, instance_.warehouse(),
                                 {.resources = instance_.resources(),
                                  .duck = instance_.duck(),
                                  .cancel = cancel_,
                                  .progress = progress});
    if (report.created) {
      report.notices.insert(report.notices.begin(), DescribeNewTable(*report.table));
    }
    return {std::move(report.notices), report.table->name.name,
            static_cast<bool>(report.table->mapping), report.rows};
  }
  void Cancel() override { cancel_.Cancel(); }

 private:
  void RequireRight(const ImportOptions& options) const {
    const TableName name = ParseTableName(options.table);
    access_.Require(Right::kWrite, name.database);
    if (!instance_.warehouse().FindTable(name)) access_.Require(Right::kAdmin, name.database);
  }

  Instance& instance_;
  const Access& access_;
  CancelToken cancel_;
};

class LocalWorkbench final : public Workbench {
 public:
  LocalWorkbench(std::shared_ptr<Instance> instance, Access access)
      : instance_(std::move(instance)), access_(std::move(access)) {}

  std::unique_ptr<SqlShell> OpenSql() override {
    return std::make_unique<LocalSqlShell>(*instance_, access_);
  }
  std::unique_ptr<HqlShell> OpenHql(hql::Host& host, const HqlSettings& settings) override {
    return std::make_unique<LocalHqlShell>(*instance_, access_, host, settings);
  }
  std::unique_ptr<HBaseShell> OpenHBase(const hbase::Settings& settings) override {
    return std::make_unique<LocalHBaseShell>(*instance_, access_, settings);
  }
  std::unique_ptr<Importer> OpenImporter() override {
    return std::make_unique<LocalImporter>(*instance_, access_);
  }

 private:
  const std::shared_ptr<Instance> instance_;
  const Access access_;
};

}  // namespace

std::unique_ptr<Workbench> OpenLocalWorkbench(std::shared_ptr<Instance> instance, Access access) {
  return std::make_unique<LocalWorkbench>(std::move(instance), std::move(access));
}

}  // namespace colonnade
