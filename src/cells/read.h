#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "colonnade/read.h"

namespace colonnade {

// Asks one of a family's indexes for visible cells, of any version.
struct IndexLookup {
  enum class Index : uint8_t { kValue, kQualifier };

  std::string family;
  Index index = Index::kValue;
  // What the value, or the qualifier, must start with or, if `exact`, be.
  std::string prefix;
  bool exact = false;
  // An optional further test, such as a regular expression. It must be repeatable.
  std::function<bool(const Cell&)> matches;
};

// Lets a scan pass over a row for what one column holds. It may show such a row all the same.
struct RowGate {
  std::string family;
  std::string qualifier;
  // Takes the values that the scan would show of the column, had it no limit on versions.
  std::function<bool(std::span<const std::string_view>)> admits;
};

// Streams distinct row keys in ascending order. A view lasts until the next call.
class KeyCursor {
 public:
  virtual ~KeyCursor() = default;

  virtual std::optional<std::string_view> Next() = 0;
};

}  // namespace colonnade
