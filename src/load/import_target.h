#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "load/column_survey.h"
#include "load/import.h"
#include "tables/sql_table.h"

namespace colonnade {

// The table that an import writes, and where each of its columns comes from.
struct ImportTarget {
  struct Source {
    // The files' name for the column. Empty if they lack it.
    std::string name;
    // Whether the survey has already shown that every value fits.
    bool surveyed = false;
  };

  // Of an existing mapped table, only the columns that the import writes.
  SqlTable table;
  std::vector<Source> sources;  // One for each column.
  // Of a mapped table.
  std::optional<size_t> key_column;
  // The columns whose values are joined to make the key, if the files do not hold it.
  std::vector<size_t> key_parts;
};

TableName ParseTableName(const std::string& text);

// The type that the user chose for a column of a new table, if any.
std::optional<Type> ChosenType(const ImportOptions& options, const std::string& column);

// These throw kInvalid if the options or the files' columns do not suit.
ImportTarget PlanNewTable(const ImportOptions& options, const std::vector<SurveyedColumn>& columns);
ImportTarget PlanExistingTable(const ImportOptions& options,
                               const std::vector<SurveyedColumn>& columns, const SqlTable& table);

}  // namespace colonnade
