#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace colonnade {

// Returns fewer than `parts` ascending keys, after `first` and up to `last`, that cut that range
// into similar shares. `bytes_before` estimates how much data precedes a key.
std::vector<std::string> BisectKeys(std::string_view first, std::string_view last, size_t parts,
                                    const std::function<uint64_t(std::string_view)>& bytes_before);

}  // namespace colonnade
