#pragma once

#include <string_view>

namespace colonnade::console {

// What web/tools/pack.ts wrote when this program was built. For each file there is a line of its
// path, its content type, its size and its gzipped size, with tabs between, and then the gzipped
// bytes.
std::string_view EmbeddedPack();

}  // namespace colonnade::console
