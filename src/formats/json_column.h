#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "types/nested.h"
#include "types/vector.h"

namespace colonnade {

// Writes a vector's values as JSON. An ARRAY is an array. A STRUCT or a MAP is an object, and so is
// a UNIONTYPE, whose one key is the number of its alternative.
class JsonColumn {
 public:
  explicit JsonColumn(const Vector& values);

  void Append(std::string& out, size_t row);

 private:
  void AppendText(std::string& out, size_t row);
  void AppendEntries(std::string& out, size_t row);
  void AppendFields(std::string& out, size_t row);

  Vector values_;
  Unnested parts_;
  std::vector<JsonColumn> children_;
  std::string text_;
};

}  // namespace colonnade
