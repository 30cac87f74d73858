#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace colonnade {

// Where a file that a user named can be read.
struct InputPlace {
  // Empty for this process's standard input.
  std::filesystem::path path;
  // What messages call it.
  std::string name;
  // Set if it is to be read as a pipe: the bytes that were taken from it already.
  std::optional<std::string> read_ahead = {};
};

}  // namespace colonnade
