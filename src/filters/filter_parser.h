#pragma once

#include <string_view>

#include "cells/schema.h"
#include "filters/filter.h"

namespace colonnade {

// Parses HBase's filter language, such as `PrefixFilter('a') AND SKIP ValueFilter(>, 'binary:0')`,
// for a table that counts in `unit`. Throws kInvalid or kLimit, with the cause and its place.
Filter ParseFilter(std::string_view text, TimeUnit unit);

}  // namespace colonnade
