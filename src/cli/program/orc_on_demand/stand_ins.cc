// With these defined, the linker takes nothing from `orc_io` into the program.

#include "base/module.h"
#include "cli/program/orc_on_demand/calls.h"

namespace colonnade {
namespace {

const OrcCalls& Orc() {
  static const void* const calls = LoadFromModule(ORC_MODULE, "colonnade_orc_calls", "ORC");
  return *static_cast<const OrcCalls*>(calls);
}

}  // namespace

std::unique_ptr<TypedFile> OpenOrc(const std::filesystem::path& path, std::string name,
                                   size_t memory_bytes) {
  return Orc().open(path, std::move(name), memory_bytes);
}

std::unique_ptr<FileWriter> NewOrcWriter(const std::filesystem::path& path,
                                         std::span<const Field> columns,
                                         std::string_view compression) {
  return Orc().new_writer(path, columns, compression);
}

}  // namespace colonnade
