#include "api/instance.h"

#include <unistd.h>

#include <algorithm>
#include <thread>

#include "base/priority.h"
#include "duck/engine.h"

namespace colonnade {
namespace {

constexpr size_t kLeastQueryBytes = size_t{8} << 20;

size_t HalfOfMemory() {
  return static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<size_t>(sysconf(_SC_PAGESIZE)) /
         2;
}

std::unique_ptr<Resources> MakeResources(const std::filesystem::path& folder,
                                         const DatabaseOptions& options) {
  const size_t cores = std::max(std::thread::hardware_concurrency(), 1U);
  return std::make_unique<Resources>(
      options.threads != 0 ? options.threads : cores,
      options.memory_bytes != 0 ? options.memory_bytes : HalfOfMemory(), folder / "tmp",
      options.clock ? options.clock : SystemNanos);
}

}  // namespace

Instance::Instance(const std::filesystem::path& folder, const DatabaseOptions& options, Use use)
    : resources_(use == Use::kServer ? AtLowPriority([&] { return MakeResources(folder, options); })
                                     : MakeResources(folder, options)),
      query_memory_(resources_->query_bytes(), use == Use::kServer ? kLeastQueryBytes : SIZE_MAX),
      warehouse_(std::make_unique<Warehouse>(folder, *resources_)),
      duck_(std::make_unique<DuckEngine>(*resources_)) {}

Instance::~Instance() = default;

}  // namespace colonnade
