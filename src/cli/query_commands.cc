#include "cli/query_commands.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <nlohmann/json.hpp>

#include "api/instance.h"
#include "base/error.h"
#include "cli/terminal.h"
#include "node/cluster_url.h"
#include "tablespace/client/server_link.h"

namespace colonnade {
namespace {

std::string AskServer(const std::string& location, std::string_view method, std::string_view path) {
  using tablespace::ServerLink;
  if (IsClusterUrl(location)) {
    Fail(ErrorCode::kInvalid, "Each node has its own statements. Give --db colonnade://HOST:PORT");
  }
  if (remote::IsUrl(location)) return ServerLink(location).Ask(method, path);
  if (!std::filesystem::exists(ServerSocket(location))) {
    Fail(ErrorCode::kNotFound, "No server has {} open. Give its folder or its URL with --db",
         location);
  }
  return ServerLink::ThroughFolder(location).Ask(method, path);
}

std::string OnOneLine(const std::string& text) {
  const auto words = absl::StrSplit(text, absl::ByAsciiWhitespace(), absl::SkipEmpty());
  return VisibleText(absl::StrJoin(words, " ")).text;
}

}  // namespace

void RunQueryList(const std::string& location) {
  for (const nlohmann::json& query :
       nlohmann::json::parse(AskServer(location, "GET", "/queries"))) {
    const auto text = [&](const char* key) { return OnOneLine(query.at(key).get<std::string>()); };
    WriteOutput(fmt::format("{}\t{}\t{}\t{}\t{:.1f}\t{}\n", query.at("id").get<uint64_t>(),
                            text("user"), text("protocol"), text("state"),
                            query.at("seconds").get<double>(), text("text")));
  }
}

void RunQueryKill(const std::string& location, uint64_t id) {
  AskServer(location, "DELETE", fmt::format("/queries/{}", id));
}

}  // namespace colonnade
