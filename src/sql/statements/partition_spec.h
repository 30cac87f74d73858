#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sql/analyse/analyser.h"
#include "sql/parse/statement.h"

namespace colonnade {

// A PARTITION clause, matched to its table.
class PartitionSpec {
 public:
  // Throws for a name that is no partition column, or a value that is not of its column's type.
  PartitionSpec(const ast::PartitionSpec& written, const SqlTable& table,
                const AnalysisContext& context);

  // One for each partition column: nothing where the clause gives it no value.
  const std::vector<std::optional<Value>>& values() const { return values_; }
  // The partition, if the table has partitions and the clause gives every value.
  std::optional<std::vector<Value>> Whole() const;
  bool Matches(std::span<const Value> partition) const;

 private:
  std::vector<std::optional<Value>> values_;
};

// As SHOW PARTITIONS prints it: `day=2024-01-31/hour=23`.
std::string PartitionName(const SqlTable& table, std::span<const Value> partition);

}  // namespace colonnade
