#pragma once

#include <memory>
#include <vector>

#include "colonnade/session.h"
#include "types/vector.h"

namespace colonnade {

// Makes `stream` the owner of `rows`, whose columns are `columns`.
void ExportArrowStream(std::vector<Field> columns, std::unique_ptr<BatchSource> rows,
                       ArrowTime unit, ArrowArrayStream& stream);

}  // namespace colonnade
