#pragma once

#include <cstdint>
#include <string>

// `location` is a server's URL, or the folder that it has open.
namespace colonnade {

// Prints a line for each statement: id, user, protocol, state, seconds and text.
void RunQueryList(const std::string& location);
void RunQueryKill(const std::string& location, uint64_t id);

}  // namespace colonnade
