#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace colonnade {

// For front ends that ignore case: the one of `stored` that spells `wanted`, or nothing. Others
// keep the case of names, so several may match, which throws kInvalid.
std::optional<std::string> MatchIgnoringCase(std::string_view wanted,
                                             std::span<const std::string> stored);

}  // namespace colonnade
