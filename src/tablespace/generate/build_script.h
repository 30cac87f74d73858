#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tablespace/generate/table_plan.h"

namespace colonnade::tablespace::generate {

// The SQL that makes one partition, in order.
struct BuildScript {
  struct Step {
    std::string place;  // For messages.
    std::string sql;    // Any number of statements.
  };

  explicit BuildScript(const std::vector<TablePlan>& tables);

  std::vector<Step> before_rows;
  std::vector<Step> inserts;  // For each table, with a parameter for each column.
  std::vector<Step> after_rows;
};

}  // namespace colonnade::tablespace::generate
