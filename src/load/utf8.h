#pragma once

#include <string_view>

#include "load/chunk_reader.h"

namespace colonnade {

bool IsUtf8(std::string_view text);

// Throws kInvalid, naming the first line of `chunk` that is not UTF-8.
void RequireUtf8(const Chunk& chunk, std::string_view file);

}  // namespace colonnade
