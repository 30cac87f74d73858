#pragma once

// What the shells and `import` need of a database, whether it is in this process or in a server.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "api/instance.h"
#include "base/access.h"
#include "hbase_shell/lexer.h"
#include "hbase_shell/output.h"
#include "hql/statements/session.h"
#include "load/import.h"
#include "shells/vocabulary.h"
#include "sql/statements/result.h"

namespace colonnade {

// One user's session of any kind. For one thread at a time, except for Cancel.
class Worker {
 public:
  virtual ~Worker() = default;

  // Makes the running command throw kCancelled. May be called from a signal handler.
  virtual void Cancel() = 0;
};

class Shell : public Worker {
 public:
  virtual Vocabulary WordsFor(const Typed& typed) = 0;
};

// As SqlSession.
class SqlShell : public Shell {
 public:
  virtual Result Execute(std::string_view statement, TextPosition origin,
                         std::span<const Parameter> parameters) = 0;
  virtual const std::string& current_database() const = 0;
};

class SqlSession;

// One whose database is in this process.
class DirectSqlShell : public SqlShell {
 public:
  virtual SqlSession& session() = 0;
};

// As hql::Session.
class HqlShell : public Shell {
 public:
  virtual hql::Session::Outcome Execute(std::string_view statement, TextPosition origin) = 0;
  virtual void UseNamespace(std::string_view path) = 0;
};

// As hbase::ShellSession.
class HBaseShell : public Shell {
 public:
  virtual bool Run(std::span<const hbase::Token> command, const hbase::Console& console) = 0;
};

class Importer : public Worker {
 public:
  // As in LoadContext.
  using Progress = std::function<void(std::string_view stage, std::optional<double> fraction)>;

  struct Outcome {
    // For the user: the columns of a new table, then notices.
    std::vector<std::string> messages;
    std::string table;
    bool upserted = false;
    uint64_t rows = 0;
  };

  // Call it once.
  virtual Outcome Run(const ImportOptions& options, const Progress& progress) = 0;
};

struct HqlSettings {
  bool times_as_nanoseconds = false;
  hql::Zone zone = {};
};

// It must outlive what it opens.
class Workbench {
 public:
  virtual ~Workbench() = default;

  virtual std::unique_ptr<SqlShell> OpenSql() = 0;
  // `host` must outlive the result.
  virtual std::unique_ptr<HqlShell> OpenHql(hql::Host& host, const HqlSettings& settings) = 0;
  virtual std::unique_ptr<HBaseShell> OpenHBase(const hbase::Settings& settings) = 0;
  virtual std::unique_ptr<Importer> OpenImporter() = 0;
};

std::unique_ptr<Workbench> OpenLocalWorkbench(std::shared_ptr<Instance> instance,
                                              Access access = {});

}  // namespace colonnade
