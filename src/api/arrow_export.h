#pragma once

#include <cstddef>

#include "arrow_io/arrow_arrays.h"
#include "colonnade/session.h"
#include "sql/statements/result.h"

namespace colonnade {

// Makes `stream` the owner of the result's rows, as ResultSet::ExportArrow does.
void ExportArrowStream(Result result, ArrowForms forms, size_t batch_rows,
                       ArrowArrayStream& stream);

}  // namespace colonnade
