#pragma once

// Between our vectors and DuckDB's.

#include <duckdb.hpp>

#include "types/vector.h"

namespace colonnade {

// The type that DuckTypeName names.
duckdb::LogicalType DuckTypeOf(const Type& type);

// For a flat vector that is no struct.
void CopyNullsToDuck(const Vector& from, duckdb::Vector& to);
// Fills `to`, which has that type and enough room. It keeps the strings alive and copies none.
void CopyToDuck(const Vector& from, duckdb::Vector& to);
// The same, but numbers are not copied either, so `from` must outlive the use of `to`.
void LendToDuck(const Vector& from, duckdb::Vector& to);

// Copies the physical values of `from`, which are bytes or numbers that `type` can hold.
Vector CopyFromDuck(duckdb::Vector& from, size_t rows, const Type& type);

}  // namespace colonnade
