#pragma once

// A JSON object whose first member is the checksum of the text that follows it, in hex:
//
//   {"checksum": "0123456789abcdef", ...}
//
// Version 0.2 wrote none, and then "users" or "version" comes first.

#include <filesystem>
#include <string>
#include <string_view>

namespace colonnade {

// `object` must have a member.
std::string SealJson(std::string_view object);

// Returns the object without its checksum. Throws kDamaged, with `remedy` at the end of the
// message, kNotFound or kIo.
std::string ReadSealedJson(const std::filesystem::path& path, std::string_view remedy);

}  // namespace colonnade
