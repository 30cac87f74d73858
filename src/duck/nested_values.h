#pragma once

// The functions through which DuckDB makes and takes apart our arrays, which it sees as bytes.

namespace duckdb {
class DuckDB;
}  // namespace duckdb

namespace colonnade {

// Adds colonnade_aggregate and colonnade_elements.
void RegisterNestedValues(duckdb::DuckDB& database);

}  // namespace colonnade
