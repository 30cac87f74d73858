#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sql/analyse/analyser.h"
#include "sql/parse/statement.h"
#include "tables/partition_name.h"

namespace colonnade {

// A PARTITION clause, matched to its table.
class PartitionSpec {
 public:
  // Throws for a name that is no partition column, or a value that is not of its column's type.
  // `table` must outlive this. Only Find and Require apply comparisons other than `=`.
  PartitionSpec(const ast::PartitionSpec& written, const SqlTable& table,
                const AnalysisContext& context);

  // One for each partition column: nothing where the clause gives it no value.
  const std::vector<std::optional<Value>>& values() const { return values_; }
  // The partition, if the table has partitions and the clause gives every value.
  std::optional<std::vector<Value>> Whole() const;

  // The table's partitions that match. An unpartitioned table has one, without values.
  std::vector<std::vector<Value>> Find(const Warehouse& warehouse) const;
  // Likewise, but throws kNotFound if there is a clause and none matches it.
  std::vector<std::vector<Value>> Require(const Warehouse& warehouse) const;

 private:
  const SqlTable& table_;
  std::optional<size_t> offset_;  // Of the clause, if there is one.
  std::vector<std::optional<Value>> values_;
  std::vector<ExprPtr> tests_;  // Of the partition columns, by their place among those.
};

// The partitions as rows of the table's partition columns.
Batch PartitionRows(const SqlTable& table, std::span<const std::vector<Value>> partitions);

// Those for which `test`, of the columns of PartitionRows, is true.
std::vector<std::vector<Value>> PartitionsWhere(const ExprPtr& test, const SqlTable& table,
                                                std::vector<std::vector<Value>> partitions);

}  // namespace colonnade
