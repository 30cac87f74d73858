#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

#include "tables/warehouse.h"

namespace colonnade {

struct Upserts {
  // A mapped table in the default database, whose columns are all stored as text.
  std::string table;
  // A header line, then the table's columns, never quoted. An empty field deletes its cell.
  std::filesystem::path file;
  std::string separator;
  size_t batch_rows = 1;
  // 0 means as fast as possible.
  double rows_per_second = 0;
};

// Writes the file as an application would: through the cells API, syncing each batch.
void WriteUpserts(Warehouse& warehouse, const Upserts& upserts);

}  // namespace colonnade
