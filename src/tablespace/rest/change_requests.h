#pragma once

// The bodies of `deploy` and `rollback`.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "service/json_input.h"
#include "tablespace/versions/deployment.h"

namespace colonnade::tablespace {

struct DeployBody {
  std::vector<DeployRequest> requests;
  std::vector<std::string> uris;  // Their sources, as written.
};

// These throw kInvalid, and the first what PathOfUri does.
size_t ReadReplication(const JsonPlace& count);
DeployBody ReadDeployBody(const std::string& json);
std::vector<Switch> ReadRollbackBody(const std::string& json);

// Throws kInvalid.
VersionNumber ParseVersionNumber(std::string_view text);

// Of a path, a `file:` URI or an S3 URL. Throws kUnsupported for another scheme or machine.
std::filesystem::path PathOfUri(std::string_view uri);

}  // namespace colonnade::tablespace
