#include "remote/shells/remote_workbench.h"

#include <algorithm>
#include <utility>

#include "remote/client/file_sender.h"
#include "remote/client/remote_sql.h"
#include "remote/shells/cancel_relay.h"
#include "remote/shells/hql_requests.h"
#include "remote/shells/operations.h"
#include "remote/shells/zones.h"

namespace colonnade::remote {
namespace {

// For any holder of a session's connection.
template <typename Session>
Vocabulary AskForWords(Session& session, const Typed& typed) {
  return session.Use([&](Channel& channel) { return channel.Call(kComplete, typed); });
}

class RemoteSqlShell final : public SqlShell {
 public:
  explicit RemoteSqlShell(Pool& pool)
      : sql_(std::make_shared<RemoteSql>(pool)), relay_(sql_->conversation()) {}

  Result Execute(std::string_view statement, TextPosition origin,
                 std::span<const Parameter> parameters) override {
    return sql_->Execute(statement, origin, parameters);
  }
  const std::string& current_database() const override { return sql_->current_database(); }
  Vocabulary WordsFor(const Typed& typed) override { return AskForWords(*sql_, typed); }
  void Cancel() override { relay_.Cancel(); }

 private:
  const std::shared_ptr<RemoteSql> sql_;
  CancelRelay relay_;
};

class RemoteHqlShell final : public HqlShell {
 public:
  RemoteHqlShell(Pool& pool, hql::Host& host, bool times_as_nanoseconds)
      : host_(host), conversation_(pool, kOpenHql, times_as_nanoseconds, OwnZoneName()) {}

  hql::Session::Outcome Execute(std::string_view statement, TextPosition origin) override {
    HqlRequests requests(conversation_, host_, statement);
    return OutcomeOf(conversation_.Run(
        kRunHql, [&](const Frame& request) { requests.Answer(request); }, statement, origin));
  }
  void UseNamespace(std::string_view path) override {
    OutcomeOf(conversation_.Run(kUseNamespace, {}, path));
  }
  Vocabulary WordsFor(const Typed& typed) override { return AskForWords(conversation_, typed); }
  void Cancel() override { relay_.Cancel(); }

 private:
  static hql::Session::Outcome OutcomeOf(const HqlOutcome& outcome) {
    if (outcome.refusal) throw hql::HqlError(outcome.refusal->fault, outcome.refusal->message);
    return outcome.stops_server ? hql::Session::Outcome::kShutdownAsked
                                : hql::Session::Outcome::kDone;
  }

  hql::Host& host_;
  Conversation conversation_;
  CancelRelay relay_{conversation_};
};

class RemoteHBaseShell final : public HBaseShell {
 public:
  RemoteHBaseShell(Pool& pool, const hbase::Settings& settings)
      : conversation_(pool, kOpenHBase, settings.at_prompt, settings.iso_times, OwnZoneName()) {}

  bool Run(std::span<const hbase::Token> command, const hbase::Console& console) override {
    const auto show = [&](const Frame& request) {
      if (!request.Is(kPrint) && !request.Is(kWarn)) request.Reject();
      conversation_.channel().Answer(kPrint, request,
                                     request.Is(kPrint) ? console.write : console.warn);
    };
    return conversation_.Run(kRunHBase, show, command, static_cast<uint16_t>(console.width));
  }
  Vocabulary WordsFor(const Typed& typed) override { return AskForWords(conversation_, typed); }
  void Cancel() override { relay_.Cancel(); }

 private:
  Conversation conversation_;
  CancelRelay relay_{conversation_};
};

class RemoteImporter final : public Importer {
 public:
  explicit RemoteImporter(Pool& pool) : conversation_(pool, kOpenImport) {}

  Outcome Run(const ImportOptions& options, const Progress& progress) override {
    FileSender files(conversation_, FileSender::Folders::kEmpty, [&](const std::string& path) {
      if (std::ranges::count(options.files, path) == 0) RefuseUnnamedFile(path);
      return path == "-" ? InputPlace{{}, "standard input", ""} : InputPlace{path, path};
    });
    const auto answer = [&](const Frame& request) {
      if (request.Is(kProgress)) {
        conversation_.channel().Answer(kProgress, request, progress);
      } else {
        files.Answer(request);
      }
    };
    return conversation_.Run(kRunImport, answer, options);
  }
  void Cancel() override { relay_.Cancel(); }

 private:
  Conversation conversation_;
  CancelRelay relay_{conversation_};
};

class RemoteWorkbench final : public Workbench {
 public:
  explicit RemoteWorkbench(std::shared_ptr<Pool> pool) : pool_(std::move(pool)) {}

  std::unique_ptr<SqlShell> OpenSql() override { return std::make_unique<RemoteSqlShell>(*pool_); }
  std::unique_ptr<HqlShell> OpenHql(hql::Host& host, const HqlSettings& settings) override {
    return std::make_unique<RemoteHqlShell>(*pool_, host, settings.times_as_nanoseconds);
  }
  std::unique_ptr<HBaseShell> OpenHBase(const hbase::Settings& settings) override {
    return std::make_unique<RemoteHBaseShell>(*pool_, settings);
  }
  std::unique_ptr<Importer> OpenImporter() override {
    return std::make_unique<RemoteImporter>(*pool_);
  }

 private:
  const std::shared_ptr<Pool> pool_;
};

}  // namespace

std::unique_ptr<Workbench> WorkbenchAt(OpenedLocation location) {
  if (auto* pool = std::get_if<std::shared_ptr<Pool>>(&location)) {
    return std::make_unique<RemoteWorkbench>(std::move(*pool));
  }
  return OpenLocalWorkbench(std::get<std::shared_ptr<Instance>>(std::move(location)));
}

}  // namespace colonnade::remote
