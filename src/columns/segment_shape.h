#pragma once

// Whether the parts of a segment fit together, so that reading them stays within their bytes. A
// checksum cannot show that of a file that was written wrongly, or by something else.

#include <cstddef>

#include "columns/format.h"

namespace colonnade::segment_format {

bool IsSoundHeader(const ColumnHeader& header, size_t rows);

// Each of the rest requires that the parts which lead to its own are sound.
bool IsSoundEntry(const ColumnHeader& header, const Block& entry, size_t block_rows);
bool IsSoundBlock(const ColumnHeader& header, const Block& entry, const char* bytes,
                  size_t block_rows);
bool IsSoundDictionary(const ColumnHeader& header, const char* bytes);

}  // namespace colonnade::segment_format
