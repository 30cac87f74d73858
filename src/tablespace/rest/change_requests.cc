#include "tablespace/rest/change_requests.h"

#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>

#include "base/error.h"
#include "base/file_url.h"
#include "net/http.h"
#include "s3/urls.h"
#include "service/json_input.h"

namespace colonnade::tablespace {

std::filesystem::path PathOfUri(std::string_view uri) {
  if (s3::NamesS3(uri)) return s3::PlainUrl(uri);
  std::string path(uri);
  if (const auto encoded = PathOfFileUrl(uri)) {
    path = net::PercentDecode(*encoded);
  } else if (const size_t slash = uri.find('/'); uri.substr(0, slash).ends_with(':')) {
    Fail(ErrorCode::kUnsupported,
         "A deploy cannot read {} addresses. Copy the folder to the server's machine first",
         uri.substr(0, slash));
  }
  if (path.empty() || path.find('\0') != std::string::npos) {
    Fail(ErrorCode::kInvalid, "A deploy's source must be a folder's path");
  }
  return path;
}

size_t ReadReplication(const JsonPlace& count) {
  if (count.Number() < 1) Fail(ErrorCode::kInvalid, "A replication must be at least 1");
  return count.Number();
}

DeployBody ReadDeployBody(const std::string& json) {
  const JsonInput input("body", json);
  DeployBody body;
  for (const JsonPlace& item : input.root().Items()) {
    item.AllowMembers({"tablespace", "data_uri", "partitionMap", "replicationMap", "replication",
                       "initStatements", "engine"});
    const std::string& uri = body.uris.emplace_back(item["data_uri"].Text());
    DeployRequest request{.tablespace = std::string(item["tablespace"].Text()),
                          .init_statements = item["initStatements"].Texts()};
    if (const JsonPlace map = item["partitionMap"])
      request.map = PartitionMap::FromJson(map.Json());
    // The cluster chooses the nodes, as many as are named.
    if (const JsonPlace replicas = item["replicationMap"]) {
      const size_t shards = replicas.Items().size();
      if (shards == 0 || (request.map && shards != request.map->entries.size())) {
        Fail(ErrorCode::kInvalid,
             "The replicationMap of '{}' must have an entry for each partition",
             request.tablespace);
      }
      for (const JsonPlace& entry : replicas.Items()) {
        request.replication = std::max(request.replication, entry["nodes"].Items().size());
      }
    }
    if (const JsonPlace count = item["replication"]) request.replication = ReadReplication(count);
    request.source = PathOfUri(uri);
    body.requests.push_back(std::move(request));
  }
  return body;
}

std::vector<Switch> ReadRollbackBody(const std::string& json) {
  const JsonInput input("body", json);
  std::vector<Switch> switches;
  for (const JsonPlace& item : input.root().Items()) {
    item.AllowMembers({"tablespace", "version"});
    switches.push_back({std::string(item["tablespace"].Text())});
    if (const JsonPlace version = item["version"]) {
      switches.back().version = ParseVersionNumber(version.Word());
    }
  }
  return switches;
}

VersionNumber ParseVersionNumber(std::string_view text) {
  VersionNumber number = 0;
  if (!absl::SimpleAtoi(text, &number)) {
    Fail(ErrorCode::kInvalid, "A version is a whole number, not '{}'", text);
  }
  return number;
}

}  // namespace colonnade::tablespace
