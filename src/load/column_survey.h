#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "load/null_rule.h"
#include "load/source_files.h"
#include "types/type.h"

namespace colonnade {

struct SurveyedColumn {
  // A sentence of `why_text`.
  std::string Notice() const { return "Column " + name + " is a string because of " + why_text; }

  std::string name;
  Type type;
  // Whether `type` was found from the text of every value, and so damages none.
  bool inferred = false;
  // Why a column that looks like numbers or dates is a STRING. Otherwise empty.
  std::string why_text;
};

struct ColumnSurvey {
  std::vector<SurveyedColumn> columns;  // In order of first appearance.
  // What the files held, if they had to be read.
  std::optional<SourceFiles::Totals> totals;
};

// Finds the files' columns, and the types of those for which `needs_type` is true. The others are
// left as the files declare them, or STRING. Reads the files through unless it need not.
ColumnSurvey SurveyColumns(const SourceFiles& files, const NullRule& nulls,
                           const std::function<bool(const std::string& name)>& needs_type);

}  // namespace colonnade
