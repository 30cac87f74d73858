#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cells/schema.h"
#include "filters/filter.h"
#include "hql/parse/statement.h"

namespace colonnade::hql {

// A place in the order of cells.
struct CellPlace {
  auto operator<=>(const CellPlace&) const = default;

  bool starts_row() const { return family == 0; }

  std::string row = {};
  uint32_t family = 0;  // An id, or 0 before them all.
  std::string qualifier = {};
};

// The cells from `begin` up to, but not including, `end`.
struct CellSpan {
  bool empty() const { return end && *end <= begin; }
  // The rows that it touches.
  KeyRange Rows() const;
  // The filter that keeps its part of `row`, which it must touch.
  Filter PartOf(std::string_view row, const TableSchema& schema) const;

  CellPlace begin = {};
  std::optional<CellPlace> end = {};
};

// What a WHERE clause's ranges come to, in the order written, without the empty ones. Throws for a
// range that starts after its end.
std::vector<CellSpan> SpansOf(const Where& where, const TableSchema& schema);

// The same cells once each: the spans ascend and are apart.
std::vector<CellSpan> Merged(std::vector<CellSpan> spans);

}  // namespace colonnade::hql
