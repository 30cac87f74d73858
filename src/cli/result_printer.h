#pragma once

#include <cstdint>

#include "sql/statements/result.h"

namespace colonnade {

enum class OutputFormat : uint8_t { kTable, kTsv, kTsvWithHeader, kCsv, kJson };

// Streams the rows of `result` to standard output, and returns how many there were.
uint64_t PrintResult(const Result& result, OutputFormat format);

}  // namespace colonnade
