#include "cli/deploy_actions.h"

#include <algorithm>
#include <functional>

#include "base/error.h"
#include "cli/terminal.h"
#include "remote/client/location.h"
#include "tablespace/client/operator.h"
#include "tablespace/rest/change_requests.h"
#include "tablespace/rest/shapes.h"

namespace colonnade {
namespace {

using tablespace::Operator;
using tablespace::ServerLink;

// Calls `work`, with the name by which messages call the database.
void Operate(const DeployTarget& target,
             const std::function<void(Operator&, const std::string& where)>& work) {
  const auto through = [&](const ServerLink& server) {
    work(*tablespace::OperateThrough(server), server.name());
  };
  if (!target.server_url.empty()) return through(ServerLink(target.server_url));
  if (remote::IsServerUrl(target.location)) return through(ServerLink(target.location));
  const remote::OpenedLocation opened = remote::OpenLocation(target.location, target.options);
  const auto* instance = std::get_if<std::shared_ptr<Instance>>(&opened);
  if (instance == nullptr) return through(ServerLink::ThroughFolder(target.location));
  CancelToken cancel;
  const InterruptScope interrupt([&] { cancel.Cancel(); });
  work(*tablespace::OperateHere((*instance)->tablespaces(), cancel),
       remote::WithoutPasswords(target.location));
}

std::vector<tablespace::DeployRequest> DeployRequestsOf(const DeployOptions& options) {
  if (!options.config_file.empty()) return tablespace::ReadDeployConfig(options.config_file);
  if (options.name.empty() && options.subfolders.empty()) {
    Fail(ErrorCode::kInvalid,
         "Say what to deploy: --root OUTPUT --tablespaces NAME, --root FOLDER --tablespacename "
         "NAME, or --config-file FILE");
  }
  const std::filesystem::path root = tablespace::PathOfUri(options.root);
  if (!options.name.empty()) return {{options.name, root, std::nullopt, options.init_statements}};
  std::vector<tablespace::DeployRequest> requests;
  for (const std::string& name : options.subfolders) {
    requests.push_back({name, root / name, std::nullopt, options.init_statements});
  }
  return requests;
}

}  // namespace

void RunDeploy(const DeployTarget& target, const DeployOptions& options) {
  std::vector<tablespace::DeployRequest> requests = DeployRequestsOf(options);
  for (auto& request : requests) {
    if (options.replication != 0) request.replication = options.replication;
  }
  Operate(target, [&](Operator& tablespaces, const std::string& where) {
    const Stopwatch watch;
    WriteOutput(fmt::format("{}\n", tablespaces.Deploy(requests, !options.no_wait)));
    if (options.no_wait) return;
    WriteMessage(fmt::format("Deployed {} to {} in {}", CountOf(requests.size(), "tablespace"),
                             where, watch.Elapsed()));
  });
}

void RunRollback(const DeployTarget& target, const std::vector<std::string>& switches) {
  std::vector<tablespace::Switch> wanted;
  for (const std::string& text : switches) {
    const size_t sign = text.rfind('=');
    wanted.push_back({text.substr(0, sign)});
    if (sign != std::string::npos) {
      wanted.back().version = tablespace::ParseVersionNumber(text.substr(sign + 1));
    }
  }
  Operate(target, [&](Operator& tablespaces, const std::string& /*where*/) {
    tablespaces.Rollback(wanted);
    for (const tablespace::ListedVersion& version : tablespaces.List()) {
      if (version.served &&
          std::ranges::count(wanted, version.tablespace, &tablespace::Switch::tablespace) > 0) {
        WriteMessage(fmt::format("'{}' is at version {}", version.tablespace, version.number));
      }
    }
  });
}

void RunDrop(const DeployTarget& target, const std::string& name) {
  Operate(target,
          [&](Operator& tablespaces, const std::string& /*where*/) { tablespaces.Drop(name); });
}

void RunListVersions(const DeployTarget& target) {
  Operate(target, [](Operator& tablespaces, const std::string& /*where*/) {
    for (const tablespace::ListedVersion& version : tablespaces.List()) {
      WriteOutput(fmt::format("{}\t{}\t{}\t{}\n", VisibleText(version.tablespace).text,
                              version.number, tablespace::DateText(version.created_millis),
                              version.served ? "served" : "kept"));
    }
  });
}

}  // namespace colonnade
