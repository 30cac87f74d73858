#pragma once

#include <span>
#include <string>

#include "types/vector.h"

namespace colonnade {

// Which texts of an imported file mean NULL.
class NullRule {
 public:
  // With no `texts`, the usual words mean NULL, but only in columns that are not text.
  explicit NullRule(std::span<const std::string> texts) : texts_(texts) {}

  // Makes those fields of a STRING vector NULL, and empty. No other vector may share its memory.
  void Apply(Vector& fields, bool column_is_text) const;

 private:
  std::span<const std::string> texts_;
};

}  // namespace colonnade
