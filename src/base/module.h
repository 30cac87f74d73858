#pragma once

#include <string_view>

namespace colonnade {

// The address of `symbol` in one of our loadable modules, which then stays loaded. Throws kIo, with
// a message that calls the module `title`.
void* LoadFromModule(const char* file, const char* symbol, std::string_view title);

}  // namespace colonnade
