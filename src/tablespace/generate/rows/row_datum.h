#pragma once

#include <cstddef>
#include <string_view>

#include "tablespace/format/datum.h"
#include "types/vector.h"

namespace colonnade::tablespace::generate {

// A value of a table's column, as SQLite takes it.
inline Datum DatumAt(const Vector& values, size_t row) {
  if (values.IsNull(row)) return {};
  if (values.type().is_text()) return Datum::Text(values.values<std::string_view>()[row]);
  return values.type().physical() == Physical::kDouble
             ? Datum::Real(values.values<double>()[row])
             : Datum::Integer(values.values<int64_t>()[row]);
}

}  // namespace colonnade::tablespace::generate
