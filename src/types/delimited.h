#pragma once

// Hive's delimited text, in which each level of nesting has a separator of its own. The fields of
// a line are level 0, so a column's own items are level 1.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "types/nested.h"
#include "types/vector.h"

namespace colonnade {

struct Delimiters {
  using Properties = std::function<std::optional<std::string_view>(const std::string& name)>;

  // From `field.delim`, `collection.delim`, `mapkey.delim`, `escape.delim` and
  // `serialization.null.format`.
  static Delimiters From(const Properties& properties);
  bool operator==(const Delimiters&) const = default;

  // By level. Hive passes over the bytes that text often holds.
  std::string separators =
      "\1\2\3\4\5\6\7\x08\x0b\x0e\x0f\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\x1a\x1c\x1d";
  std::optional<char> escape;
  std::string null_text = "\\N";
};

// Reads a STRING vector as values of any type. A part that is missing or does not parse is NULL.
// Throws kLimit if the type has more levels than there are separators.
Vector ParseDelimited(const Vector& texts, const Type& type, const Delimiters& delimiters,
                      size_t level = 1);

// What a text will be part of. In a cell, Hive writes nothing for a NULL within a value.
enum class Within : uint8_t { kLine, kCell };

// The reverse. Throws kInvalid for a value that holds a separator, if there is no escape.
Vector FormatDelimited(const Vector& values, const Delimiters& delimiters, Within within,
                       size_t level = 1);

// As Nest, for entries read from outside: those of a MAP whose keys are NULL are left out.
Vector NestRead(const Type& type, Unnested parts, size_t rows, const uint8_t* nulls);

}  // namespace colonnade
