#pragma once

#include <string_view>

namespace colonnade::remote {

// What a client's HTTP request asks for.
inline constexpr std::string_view kUpgradePath = "/native";
inline constexpr std::string_view kProtocol = "colonnade/1";

}  // namespace colonnade::remote
