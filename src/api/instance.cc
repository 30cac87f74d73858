#include "api/instance.h"

#include "base/machine.h"
#include "base/priority.h"
#include "duck/engine.h"
#include "node/cluster_url.h"
#include "node/join.h"
#include "node/node_folder.h"
#include "node/shared_files.h"
#include "tablespace/versions/tablespaces.h"

namespace colonnade {
namespace {

constexpr size_t kLeastQueryBytes = size_t{8} << 20;

Priority PriorityOfHelpers(Instance::Use use) {
  return use == Instance::Use::kServer ? Priority::kLow : Priority::kInherited;
}

std::unique_ptr<Resources> MakeResources(const std::filesystem::path& folder,
                                         const DatabaseOptions& options) {
  return std::make_unique<Resources>(ThreadsOrDefault(options.threads),
                                     MemoryOrDefault(options.memory_bytes), folder / "tmp",
                                     options.clock ? options.clock : SystemNanos);
}

}  // namespace

Instance::Instance(const std::filesystem::path& location, const DatabaseOptions& options, Use use)
    : name_(IsClusterUrl(location.native()) ? ClusterUrl(location.native()).name
                                            : location.native()),
      node_folder_(IsClusterUrl(name_) ? std::make_unique<NodeFolder>(name_) : nullptr),
      folder_(node_folder_ ? node_folder_->path() : location),
      resources_(
          AtPriority(PriorityOfHelpers(use), [&] { return MakeResources(folder_, options); })),
      query_memory_(resources_->query_bytes(), use == Use::kServer ? kLeastQueryBytes : SIZE_MAX),
      warehouse_(
          std::make_unique<Warehouse>(folder_, *resources_, JoinCluster(location, *resources_))),
      tablespaces_(std::make_unique<tablespace::Tablespaces>(*warehouse_, folder_)),
      files_(std::make_unique<SharedFiles>(warehouse_->store(), folder_)),
      duck_(std::make_unique<DuckEngine>(*resources_, PriorityOfHelpers(use))) {}

Instance::~Instance() = default;

}  // namespace colonnade
