#include "node/cluster_url.h"

#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "base/error.h"
#include "s3/objects.h"

namespace colonnade {

ClusterUrl::ClusterUrl(std::string_view url) {
  const std::pair<std::string_view, std::string_view> parts =
      absl::StrSplit(url, absl::MaxSplits('?', 1));
  name = mongodb = parts.first;
  if (const size_t at = name.rfind('@'); at != std::string::npos) {
    const size_t user = name.find("//") + 2;
    name.erase(user, at + 1 - user);
  }
  char separator = '?';
  for (std::string_view option : absl::StrSplit(parts.second, '&', absl::SkipEmpty())) {
    if (!absl::ConsumePrefix(&option, "storage=")) {
      mongodb.append(1, std::exchange(separator, '&')).append(option);
      continue;
    }
    while (option.ends_with('/')) option.remove_suffix(1);
    if (!s3::IsUrl(option)) Fail(ErrorCode::kInvalid, "A cluster's storage is s3://BUCKET/PREFIX");
    storage = option;
  }
}

void ClusterUrl::RequireStorage(const std::string& actual) const {
  if (!storage.empty() && storage != actual) {
    Fail(ErrorCode::kInvalid, "The storage of {} is {}, not {}", name, actual, storage);
  }
}

}  // namespace colonnade
