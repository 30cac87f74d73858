#include "sql/statements/partition_spec.h"

#include <string_view>
#include <utility>

#include "sql/parse/statement_error.h"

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
  return value;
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
    if (named[column - first]) {
      FailAt(offset, ErrorCode::kInvalid, "PARTITION names '{}' twice", entry.column.text);
    }
    named[column - first] = true;
    if (entry.value)
      values_[column - first] = ReadValue(*entry.value, table.columns[column], context);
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

bool PartitionSpec::Matches(std::span<const Value> partition) const {
  for (size_t i = 0; i < values_.size(); ++i) {
    if (values_[i] && values_[i] != partition[i]) return false;
  }
  return true;
}

std::vector<std::vector<Value>> PartitionSpec::Find(const Warehouse& warehouse) const {
  std::vector<std::vector<Value>> found(values_.empty() ? 1 : 0);
  for (PartitionEntry& partition : warehouse.ListPartitions(table_)) {
    if (Matches(partition.values)) found.push_back(std::move(partition.values));
  }
  return found;
}

std::vector<std::vector<Value>> PartitionSpec::Require(const Warehouse& warehouse) const {
  std::vector<std::vector<Value>> found = Find(warehouse);
  if (found.empty() && offset_) {
    FailAt(*offset_, ErrorCode::kNotFound, "Table '{}' has no such partition", table_.name.name);
  }
  return found;
}

}  // namespace colonnade
