#pragma once

#include <cstddef>
#include <cstdint>

#include "load/text_shape.h"
#include "types/type.h"
#include "types/vector.h"

namespace colonnade {

// What has been seen of a column's text: enough to pick a type that damages none of its values.
// The result does not depend on the order of Add and Merge.
class TypeInference {
 public:
  // Looks at a STRING vector whose strings are padded as a Chunk's are. Ignores empty ones.
  void Add(const Vector& fields);
  void AddText() { kinds_ |= 1U << TextShape::kText; }
  void Merge(const TypeInference& other);

  // Whether any value has been seen.
  bool has_values() const { return kinds_ != 0; }
  // Whether the type is STRING whatever else comes.
  bool is_text() const { return has_values() && type().id == TypeId::kString; }
  Type type() const;

 private:
  uint32_t kinds_ = 0;  // A bit for each TextShape::Kind.
  size_t whole_digits_ = 0;
  size_t scale_ = 0;
  bool fits_double_ = true;
};

}  // namespace colonnade
