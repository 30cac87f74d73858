#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/error.h"
#include "tables/catalog/catalog.h"
#include "tables/warehouse.h"

namespace colonnade {

// Reads `namespace:name`, or a bare `name`, which is in `database`.
inline TableName ParseWideName(std::string_view label,
                               std::string_view database = kDefaultDatabase) {
  const size_t colon = label.find(':');
  if (colon == std::string_view::npos) return {std::string(database), std::string(label)};
  return {std::string(label.substr(0, colon)), std::string(label.substr(colon + 1))};
}

// Throws kNotFound.
inline std::shared_ptr<WideTable> OpenWideTable(const Warehouse& warehouse, const TableName& name) {
  if (std::shared_ptr<WideTable> table = warehouse.FindWideTable(name)) return table;
  Fail(ErrorCode::kNotFound, "There is no wide table '{}'", WideTableLabel(name));
}

}  // namespace colonnade
