#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "remote/host/commons.h"
#include "remote/host/distant_user.h"
#include "remote/maintenance/operations.h"
#include "remote/shells/operations.h"
#include "remote/wire/row_pager.h"

namespace colonnade::remote {

// A connection's shell, importer or maintainer, whose statements it runs as the server's. The calls
// are the operations of the same names, and throw kInvalid for a session of another kind.
class HostedSession {
 public:
  using Open = std::function<std::unique_ptr<Worker>(Workbench&, hql::Host&)>;

  HostedSession(Commons& commons, Channel& channel, Access access, const Open& open);

  SessionKey key() const { return entry_.key(); }
  // Whether HQL's SHUTDOWN has run.
  bool stops_server() const { return stops_server_; }

  Vocabulary Complete(const Typed& typed);

  ResultHead RunSql(StatementNumber number, std::string_view text, TextPosition origin,
                    std::span<const Parameter> parameters);
  RowPage FetchRows(StatementNumber number);
  void CloseResult(StatementNumber number) { results_.erase(number); }
  uint64_t RunMany(StatementNumber number, std::string_view text,
                   std::span<const std::vector<Parameter>> rows);
  Described DescribeSql(StatementNumber number, std::string_view text,
                        std::span<const Parameter> parameters);
  uint64_t Ingest(StatementNumber number, Name table, const std::vector<Field>& columns,
                  const IngestOptions& options);

  HqlOutcome RunHql(StatementNumber number, std::string_view text, TextPosition origin);
  HqlOutcome UseNamespace(StatementNumber number, std::string_view path);
  bool RunHBase(StatementNumber number, std::span<const hbase::Token> command, size_t width);
  Importer::Outcome RunImport(StatementNumber number, const ImportOptions& options);
  CheckReport RunCheck(StatementNumber number, bool repair);
  BackupReport RunBackup(StatementNumber number, const std::string& folder,
                         std::optional<uint64_t> keep);

 private:
  struct OpenResult {
    std::unique_ptr<Activity::Statement> statement;
    std::unique_ptr<RowPager> rows;
  };

  template <typename Kind>
  Kind& As() const;
  std::unique_ptr<Activity::Statement> Begin(StatementNumber number, std::string_view text);
  void Work(Activity::Statement& statement, const std::function<void()>& work);
  template <typename Method, typename... Arguments>
  auto Maintain(StatementNumber number, std::string_view text, Method method,
                const Arguments&... arguments);
  HqlOutcome WorkOnHql(Activity::Statement& statement, const std::function<void()>& work);

  Commons& commons_;
  Channel& channel_;
  const Access access_;
  const Quota::Share share_;
  DistantUser user_;
  std::unique_ptr<Workbench> workbench_;
  std::unique_ptr<Worker> worker_;
  std::map<StatementNumber, OpenResult> results_;
  SessionKeys::Entry entry_;
  StatementNumber latest_ = 0;
  bool stops_server_ = false;
};

}  // namespace colonnade::remote
