#include <fmt/ranges.h>

#include <utility>

#include "base/error.h"
#include "s3/objects.h"
#include "service/json_input.h"
#include "service/log.h"
#include "tablespace/client/operator.h"
#include "tablespace/rest/replies.h"

namespace colonnade::tablespace {
namespace {

// A server reads only its allowed folders for a client, but any for its own account, which can
// open its socket. The socket is used only if it leads to the very server that `server` does.
ServerLink AsOwnerIfPossible(const ServerLink& server) try {
  constexpr std::string_view kHome = "/api/deploy/home";
  if (server.is_owner()) return server;
  const std::string home = server.Ask("GET", kHome);
  const ServerLink owner =
      ServerLink::ThroughFolder(JsonInput("reply", home).root()["folder"].Text());
  return owner.Ask("GET", kHome) == home ? owner : server;
} catch (const Error&) {
  return server;
}

void RequireDone(const std::string& status) {
  const JsonInput reply("reply", status);
  if (reply.root()["status"].Text() != "OK") {
    Fail(ErrorCode::kInvalid, "{}", reply.root()["statusMessage"].Text());
  }
}

class RemoteOperator final : public Operator {
 public:
  explicit RemoteOperator(ServerLink server) : server_(std::move(server)) {}

  VersionNumber Deploy(std::vector<DeployRequest> requests, bool waits) override {
    std::vector<std::string> items;
    for (const DeployRequest& request : requests) {
      const std::filesystem::path source = s3::IsUrl(request.source.native())
                                               ? request.source
                                               : std::filesystem::absolute(request.source);
      items.push_back(
          fmt::format(R"({{"tablespace":{},"data_uri":{},"initStatements":{},"replication":{}}})",
                      JsonString(request.tablespace), JsonString(source.native()),
                      JsonTexts(request.init_statements), request.replication));
    }
    const JsonInput reply(
        "reply", AsOwnerIfPossible(server_).Ask("POST", fmt::format("/api/deploy?wait={}", waits),
                                                fmt::format("[{}]", fmt::join(items, ","))));
    if (const JsonPlace error = reply.root()["error"])
      Fail(ErrorCode::kInvalid, "{}", error.Text());
    return reply.root()["version"].Number();
  }

  void Rollback(const std::vector<Switch>& switches) override {
    std::vector<std::string> items;
    for (const auto& [name, version] : switches) {
      items.push_back(fmt::format(R"({{"tablespace":{},"version":{}}})", JsonString(name),
                                  version ? fmt::to_string(*version) : "null"));
    }
    RequireDone(server_.Ask("POST", "/api/rollback", fmt::format("[{}]", fmt::join(items, ","))));
  }

  void Drop(const std::string& tablespace) override {
    RequireDone(server_.Ask("DELETE", TablespacePath(tablespace)));
  }

  std::vector<ListedVersion> List() override {
    std::vector<ListedVersion> listed;
    const JsonInput overview("reply", server_.Ask("GET", "/api/overview"));
    for (const auto& [name, served] : overview.root()["tablespaceMap"].Members()) {
      const JsonInput versions("reply", server_.Ask("GET", TablespacePath(name) + "/versions"));
      for (const auto& [label, kept] : versions.root().Members()) {
        const VersionNumber number = kept["version"].Number();
        listed.push_back({std::string(name), number,
                          static_cast<int64_t>(kept["creationDate"].Number()),
                          number == served["version"].Number()});
      }
    }
    return listed;
  }

 private:
  const ServerLink server_;
};

}  // namespace

std::unique_ptr<Operator> OperateThrough(ServerLink server) {
  return std::make_unique<RemoteOperator>(std::move(server));
}

}  // namespace colonnade::tablespace
