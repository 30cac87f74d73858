#include "node/join.h"

#include <algorithm>

#include "mongo/mongo_store.h"
#include "node/cluster_url.h"
#include "s3/objects.h"

namespace colonnade {
namespace {

// A cluster removes every segment in its storage that it does not know, so no two may share one.
std::string ClaimStorage(const ClusterUrl& url) {
  const std::string marker = url.storage + "/colonnade-cluster";
  const std::vector<s3::Object> objects = s3::Connection().List(url.storage);
  // The nodes of a new cluster may start together.
  if (std::ranges::any_of(objects,
                          [&](const s3::Object& object) { return object.url != marker; })) {
    Fail(ErrorCode::kAlreadyExists, "{} is not empty. A new cluster needs a prefix of its own",
         url.storage);
  }
  const std::string owner = url.name.substr(url.name.rfind('/') + 1);
  std::string claimed;
  if (s3::Connection().Read(marker, [&](std::string_view bytes) { claimed += bytes; }) &&
      claimed != owner) {
    Fail(ErrorCode::kAlreadyExists, "{} is the storage of the database `{}`", url.storage, claimed);
  }
  s3::Connection().Put(marker, owner);
  return url.storage;
}

}  // namespace

ClusterStore JoinCluster(const std::string& location, Resources& resources) {
  if (!IsClusterUrl(location)) return {};
  const ClusterUrl url(location);
  auto [store, storage] = OpenMongoStore(
      url.mongodb, [&] { return url.storage.empty() ? "" : ClaimStorage(url); }, resources);
  url.RequireStorage(storage);
  return {std::move(store), std::move(storage)};
}

}  // namespace colonnade
