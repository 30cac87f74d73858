#include "sql/statements/partition_spec.h"

#include <string_view>
#include <utility>

#include "expr/functions.h"
#include "sql/parse/statement_error.h"
#include "tables/partition_values.h"

namespace colonnade {
namespace {

Value ReadValue(const ast::Expr& expr, const SqlColumn& column, const AnalysisContext& context) {
  const Value as_text = EvaluateConstant(expr, TypeId::kString, context);
  const auto* text = std::get_if<std::string>(&as_text);
  if (text == nullptr || text->empty() || *text == kNullPartition) return {};
  Value value = EvaluateConstant(expr, column.type, context);
  if (std::holds_alternative<std::monostate>(value)) {
    FailAt(expr.offset, ErrorCode::kInvalid, "Partition column '{}' is {}, which '{:.80}' is not",
           column.name, column.type.ToString(), *text);
  }
  At(expr.offset, [&] { RequirePartitionValues({&value, 1}); });
  return value;
}

ExprPtr Comparison(const ExprPtr& column, const std::string& comparison, const Value& value) {
  if (!std::holds_alternative<std::monostate>(value)) {
    return MakeCall(comparison, {column, MakeConstant(value, column->type)});
  }
  if (comparison != "=" && comparison != "<>") {
    Fail(ErrorCode::kInvalid, "Only = and <> can compare with {}", kNullPartition);
  }
  return MakeCall(comparison == "=" ? "isnull" : "isnotnull", {column});
}

}  // namespace

PartitionSpec::PartitionSpec(const ast::PartitionSpec& written, const SqlTable& table,
                             const AnalysisContext& context)
    : table_(table), values_(table.partition_columns) {
  if (!written.empty()) offset_ = written.front().column.offset;
  const size_t first = table.data_columns().size();
  std::vector<bool> named(values_.size());
  for (const ast::PartitionValue& entry : written) {
    const size_t offset = entry.column.offset;
    if (values_.empty()) {
      FailAt(offset, ErrorCode::kInvalid, "Table '{}' has no partitions", table.name.name);
    }
    const size_t column = RequireColumn(table, entry.column);
    if (column < first) {
      FailAt(offset, ErrorCode::kInvalid, "'{}' is not a partition column", entry.column.text);
    }
    const auto place = static_cast<ColumnId>(column - first);
    const bool is_equality = entry.comparison == "=";
    if (is_equality && named[place]) {
      FailAt(offset, ErrorCode::kInvalid, "PARTITION names '{}' twice", entry.column.text);
    }
    if (is_equality) named[place] = true;
    if (!entry.value) continue;
    const Value value = ReadValue(*entry.value, table.columns[column], context);
    if (is_equality) values_[place] = value;
    tests_.push_back(At(offset, [&] {
      return Comparison(MakeColumn(place, table.columns[column].type), entry.comparison, value);
    }));
  }
}

std::optional<std::vector<Value>> PartitionSpec::Whole() const {
  if (values_.empty()) return std::nullopt;
  std::vector<Value> whole;
  for (const std::optional<Value>& value : values_) {
    if (!value) return std::nullopt;
    whole.push_back(*value);
  }
  return whole;
}

std::vector<std::vector<Value>> PartitionSpec::Find(const Warehouse& warehouse) const {
  std::vector<std::vector<Value>> found(values_.empty() ? 1 : 0);
  for (PartitionEntry& partition : warehouse.ListPartitions(table_)) {
    found.push_back(std::move(partition.values));
  }
  return tests_.empty() ? found
                        : PartitionsWhere(MakeConjunction(tests_), table_, std::move(found));
}

std::vector<std::vector<Value>> PartitionSpec::Require(const Warehouse& warehouse) const {
  std::vector<std::vector<Value>> found = Find(warehouse);
  if (found.empty() && offset_) {
    FailAt(*offset_, ErrorCode::kNotFound, "Table '{}' has no such partition", table_.name.name);
  }
  return found;
}

Batch PartitionRows(const SqlTable& table, std::span<const std::vector<Value>> partitions) {
  Batch rows{.rows = partitions.size()};
  for (const SqlColumn& column : std::span(table.columns).last(table.partition_columns)) {
    VectorBuilder values(column.type);
    for (const auto& partition : partitions) values.AppendValue(partition[rows.columns.size()]);
    rows.columns.push_back(values.Finish());
  }
  return rows;
}

std::vector<std::vector<Value>> PartitionsWhere(const ExprPtr& test, const SqlTable& table,
                                                std::vector<std::vector<Value>> partitions) {
  const Vector passes = Evaluate(*test, PartitionRows(table, partitions));
  std::vector<std::vector<Value>> kept;
  for (size_t i = 0; i < partitions.size(); ++i) {
    if (passes.Get(i) == Value(int64_t{1})) kept.push_back(std::move(partitions[i]));
  }
  return kept;
}

}  // namespace colonnade
