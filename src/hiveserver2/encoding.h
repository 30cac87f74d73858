#pragma once

#include <exception>
#include <span>
#include <string>
#include <string_view>

#include "hive_wire/hive_types.h"
#include "types/vector.h"

// Results and errors, in the forms that Hive's clients read.
namespace colonnade::hive {

wire::Schema EncodeSchema(std::span<const Field> columns);

// The rows of `batches`: a cell at a time, as the oldest clients need, or a column at a time.
wire::RowSet EncodeRows(std::span<const Field> columns, std::span<const Batch> batches);
wire::RowSet EncodeColumns(std::span<const Field> columns, std::span<const Batch> batches);

// Hive's wording and codes, by which clients tell faults apart.
wire::Status EncodeFailure(const std::exception& failure);

}  // namespace colonnade::hive
