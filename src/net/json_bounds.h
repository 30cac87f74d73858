#pragma once

#include <cstddef>
#include <string_view>

namespace colonnade::net {

// Throws kLimit if `json`, which need not be valid, nests too deeply or has too many values. Call
// it before parsing a request: a value takes far more memory than bytes, and copying one recurses.
void CheckJsonBounds(std::string_view json, size_t max_values);

}  // namespace colonnade::net
