#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "load/chunk_reader.h"
#include "load/hive_format.h"
#include "types/vector.h"

namespace colonnade {

// Splits each line of `chunk` up to `last_line` into `columns` STRING fields, as Hive's serdes do:
// missing fields are NULL and extra ones are ignored. `consume` gets a batch of consecutive lines
// and the number of the first.
void SplitHiveLines(const Chunk& chunk, const HiveFormat& format, size_t columns,
                    uint64_t last_line, const std::function<void(Batch, uint64_t)>& consume);

}  // namespace colonnade
