#include "api/instance.h"

#include "base/machine.h"
#include "base/priority.h"
#include "duck/engine.h"
#include "tablespace/versions/tablespaces.h"

namespace colonnade {
namespace {

constexpr size_t kLeastQueryBytes = size_t{8} << 20;

std::unique_ptr<Resources> MakeResources(const std::filesystem::path& folder,
                                         const DatabaseOptions& options) {
  return std::make_unique<Resources>(ThreadsOrDefault(options.threads),
                                     MemoryOrDefault(options.memory_bytes), folder / "tmp",
                                     options.clock ? options.clock : SystemNanos);
}

}  // namespace

Instance::Instance(const std::filesystem::path& folder, const DatabaseOptions& options, Use use)
    : resources_(use == Use::kServer ? AtLowPriority([&] { return MakeResources(folder, options); })
                                     : MakeResources(folder, options)),
      query_memory_(resources_->query_bytes(), use == Use::kServer ? kLeastQueryBytes : SIZE_MAX),
      warehouse_(std::make_unique<Warehouse>(folder, *resources_)),
      tablespaces_(std::make_unique<tablespace::Tablespaces>(*warehouse_, folder)),
      duck_(std::make_unique<DuckEngine>(*resources_)) {}

Instance::~Instance() = default;

}  // namespace colonnade
