#pragma once

// Between SQL values and those of DuckDB's Parquet reader and writer, which are fully typed.

#include <duckdb.hpp>
#include <optional>

#include "formats/unpacking.h"
#include "types/vector.h"

namespace colonnade {

// The narrowest type that holds every value, or kVoid. A timestamp with a zone is read as UTC.
Type TypeFromParquet(const duckdb::LogicalType& type);
// Timestamps are moved from UTC to `zone`, if one is given. Throws kInvalid for a bad date.
Vector ValuesFromParquet(duckdb::Vector& values, size_t rows, const Type& type,
                         const TimeZone* zone, UnpackingLimit limit);
// A constant to compare a column with, or nothing if its type cannot hold `value`. A time is
// rounded down.
std::optional<duckdb::Value> BoundInParquet(const Value& value, const duckdb::LogicalType& type);

// Throws kUnsupported.
duckdb::LogicalType TypeInParquet(const Type& type, bool nanoseconds);
// Fills `to`, which is new and of that type. Throws kInvalid.
void ValuesToParquet(const Vector& from, duckdb::Vector& to);

}  // namespace colonnade
