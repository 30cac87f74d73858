#include "s3/urls.h"

#include <algorithm>
#include <ranges>

#include "base/error.h"

namespace colonnade::s3 {

bool NamesS3(std::string_view written) {
  return IsUrl(written) || written.starts_with("s3a://") || written.starts_with("s3n://");
}

bool IsPlainKey(std::string_view key) {
  const auto is_special = [](const auto& part) {
    const std::string_view name(part.begin(), part.end());
    return name.empty() || name == "." || name == "..";
  };
  return !key.empty() && key.find('\0') == std::string_view::npos &&
         std::ranges::none_of(std::views::split(key, '/'), is_special);
}

std::string PlainUrl(std::string_view written) {
  std::string_view rest = written.substr(written.find("//") + 2);
  while (rest.ends_with('/')) rest.remove_suffix(1);
  // Not quoted, since Hadoop let a secret key stand there.
  if (rest.substr(0, rest.find('/')).find_first_of(":@") != std::string_view::npos) {
    Fail(
        ErrorCode::kInvalid,
        "An S3 URL names only a bucket and a key. The AWS_ variables give the server and the keys");
  }
  if (!IsPlainKey(rest)) {
    Fail(ErrorCode::kInvalid, "{} must be s3://BUCKET/KEY, with no empty name, `.` or `..` in it",
         written);
  }
  return std::string(kScheme).append(rest);
}

bool LiesWithin(std::string_view url, std::string_view prefix) {
  return !prefix.empty() && url.starts_with(prefix) &&
         (url.size() == prefix.size() || url[prefix.size()] == '/');
}

std::string WarehouseUrl(const std::string& storage) { return storage + "/warehouse"; }

std::string ResolveUrl(std::string_view written, const Access& access, const std::string& storage) {
  std::string url = PlainUrl(written);
  if (access.folders.empty() || LiesWithin(url, WarehouseUrl(storage))) return url;
  if (LiesWithin(url, storage) || LiesWithin(storage, url)) {
    Fail(ErrorCode::kDenied,
         "'{}' has the cluster's own files, which clients must not reach. Put yours under {}", url,
         WarehouseUrl(storage));
  }
  const auto holds = [&](const auto& allowed) { return LiesWithin(url, allowed.native()); };
  if (std::ranges::any_of(access.folders, holds)) return url;
  Fail(ErrorCode::kDenied,
       "'{}' is outside the S3 prefixes that this server lets clients use. Start the server with "
       "--allow-folder s3://BUCKET/PREFIX{}",
       url, storage.empty() ? "" : ", or put the files under " + WarehouseUrl(storage));
}

}  // namespace colonnade::s3
