#pragma once

// Tests of an option's value, whose messages say what to give.

#include <CLI/CLI.hpp>
#include <cstdint>
#include <string>
#include <vector>

namespace colonnade {

CLI::Validator OneOf(const std::vector<std::string>& words);
CLI::Validator Between(uint64_t least, uint64_t most);

// These change the value, and so are for `transform`.
// A size with its unit becomes bytes.
CLI::Validator SizeInBytes();
// A file: URL, as Hadoop's scripts have them, becomes its path. Other URLs are refused.
CLI::Validator LocalPath();

}  // namespace colonnade
