#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "filters/filter.h"

namespace colonnade {

// What one column of a row must hold for a filter to keep any of the row.
struct ColumnTest {
  // Recognises the forms of HBase's SingleColumnValueFilter, and their like.
  static std::optional<ColumnTest> Of(const Filter& filter);

  bool MayPass(std::span<const std::string_view> versions) const;

  std::string family;
  std::string qualifier;
  std::vector<ByteTest> value_tests;  // Some version must pass all of them.
  bool may_be_missing = false;
};

}  // namespace colonnade
