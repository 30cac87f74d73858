#include "base/module.h"

#include <dlfcn.h>

#include "base/error.h"

namespace colonnade {

void* LoadFromModule(const char* file, const char* symbol, std::string_view title) {
  void* const module = ::dlopen(file, RTLD_NOW | RTLD_LOCAL);
  void* const address = module != nullptr ? ::dlsym(module, symbol) : nullptr;
  if (address == nullptr) Fail(ErrorCode::kIo, "Cannot load {}: {}", title, ::dlerror());
  return address;
}

}  // namespace colonnade
