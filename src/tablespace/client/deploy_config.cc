#include <absl/strings/strip.h>

#include <fstream>
#include <sstream>

#include "base/error.h"
#include "base/file.h"
#include "service/json_input.h"
#include "tablespace/client/operator.h"
#include "tablespace/rest/change_requests.h"

namespace colonnade::tablespace {

std::vector<DeployRequest> ReadDeployConfig(const std::filesystem::path& file) {
  const std::ifstream in(file);
  if (!in) FailWithErrno("open", file);
  std::ostringstream text;
  text << in.rdbuf();
  const JsonInput input(file.native(), std::string(absl::StripPrefix(text.view(), "\xEF\xBB\xBF")));
  std::vector<DeployRequest> requests;
  for (const JsonPlace& item : input.root().Items()) {
    item.AllowMembers({"tablespace", "sourcePath", "replication", "initStatements"});
    requests.push_back({.tablespace = std::string(item["tablespace"].Text()),
                        .source = PathOfUri(item["sourcePath"].Text()),
                        .init_statements = item["initStatements"].Texts()});
    if (const JsonPlace count = item["replication"])
      requests.back().replication = ReadReplication(count);
  }
  return requests;
}

}  // namespace colonnade::tablespace
