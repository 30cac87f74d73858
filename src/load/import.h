#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "load/load_context.h"
#include "load/source_file.h"
#include "tables/warehouse.h"

namespace colonnade {

// docs/import.md describes each option. Messages name them as the command line does.
struct ImportOptions {
  // Paths, or `-` for standard input.
  std::vector<std::string> files;
  FileOptions file_options;
  // NAME or DATABASE.NAME.
  std::string table;
  // The columns of a wide table's row key. With none, a new table is a managed one.
  std::vector<std::string> key;
  // Texts that are NULL in every column. They replace the usual words, such as NA.
  std::vector<std::string> null_texts;
  // COLUMN=TYPE, for a new table.
  std::vector<std::string> types;
  bool all_strings = false;
  // Of a new table.
  std::string comment;
};

struct ImportReport {
  std::shared_ptr<const SqlTable> table;
  bool created = false;
  uint64_t rows = 0;
  // Sentences for the user, such as why a column of numbers stayed text.
  std::vector<std::string> notices;
};

// Makes a table of the files, adds them to a managed table, or upserts them into a mapped one.
// On an error, which names the file and the line, nothing has changed.
ImportReport Import(const ImportOptions& options, Warehouse& warehouse, const LoadContext& context);

}  // namespace colonnade
