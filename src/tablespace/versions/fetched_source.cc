#include "tablespace/versions/fetched_source.h"

#include <algorithm>
#include <tuple>
#include <vector>

#include "base/error.h"
#include "s3/urls.h"
#include "tablespace/format/folder.h"

namespace colonnade::tablespace {
namespace {

namespace fs = std::filesystem;

// Those at the top and in the store. No other name is made into a path.
std::vector<s3::Object> ListFiles(const std::string& url) {
  std::vector<s3::Object> objects = s3::Connection().List(url);
  std::erase_if(objects, [&](const s3::Object& object) {
    const std::string name = object.url.substr(std::min(object.url.size(), url.size() + 1));
    const fs::path parent = fs::path(name).parent_path();
    return !s3::IsPlainKey(name) || (!parent.empty() && parent != StoreFolder(""));
  });
  return objects;
}

}  // namespace

void FetchSource(const std::string& url, const fs::path& folder, const CancelToken& cancel) {
  const std::vector<s3::Object> objects = ListFiles(url);
  const auto is_partition = [&](const s3::Object& object) {
    return s3::LiesWithin(object.url, StoreFolder(url).native());
  };
  if (std::ranges::none_of(objects, is_partition)) {
    Fail(ErrorCode::kNotFound,
         "There is no tablespace under {}. Name the prefix that holds `partition-map`", url);
  }
  uint64_t bytes = 0;
  for (const s3::Object& object : objects) bytes += object.bytes;
  if (const uint64_t room = fs::space(folder).available; room < 2 * bytes) {
    Fail(ErrorCode::kLimit, "Deploying {} needs {} bytes, and the disk of {} has {} free", url,
         2 * bytes, folder.string(), room);
  }

  fs::create_directory(StoreFolder(folder));
  for (const s3::Object& object : objects) {
    cancel.ThrowIfCancelled();
    s3::Download(object.url, folder / object.url.substr(url.size() + 1));
  }
  const auto state_of = [](const s3::Object& object) {
    return std::tie(object.url, object.bytes, object.modified_nanos);
  };
  if (!std::ranges::equal(objects, ListFiles(url), {}, state_of, state_of)) {
    Fail(ErrorCode::kConflict, "{} changed while it was being copied. Deploy it again", url);
  }
}

}  // namespace colonnade::tablespace
