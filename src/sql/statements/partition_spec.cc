#include "sql/statements/partition_spec.h"

#include <iterator>
#include <string_view>
#include <utility>

#include "sql/parse/statement_error.h"
#include "types/text.h"

namespace colonnade {
namespace {

constexpr std::string_view kNullPartition = "__HIVE_DEFAULT_PARTITION__";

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

// Hive makes folders of these names, so it escapes what a path cannot hold.
void AppendEscaped(std::string& out, std::string_view text) {
  constexpr std::string_view kSpecial = "\"#%'*/:=?\\\x7F{[]^";
  for (const char c : text) {
    if (static_cast<uint8_t>(c) < ' ' || kSpecial.find(c) != std::string_view::npos) {
      fmt::format_to(std::back_inserter(out), "%{:02X}", static_cast<int>(c));
    } else {
      out += c;
    }
  }
}

}  // namespace

PartitionSpec::PartitionSpec(const ast::PartitionSpec& written, const SqlTable& table,
                             const AnalysisContext& context)
    : values_(table.partition_columns) {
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

std::string PartitionName(const SqlTable& table, std::span<const Value> partition) {
  std::string name;
  for (size_t i = 0; i < partition.size(); ++i) {
    const SqlColumn& column = table.columns[table.data_columns().size() + i];
    if (i > 0) name += '/';
    AppendEscaped(name, column.name);
    name += '=';
    const Vector value = Vector::Repeat(column.type, partition[i], 1);
    std::string text;
    if (!value.IsNull(0)) AppendDisplayText(text, value, 0);
    AppendEscaped(name, value.IsNull(0) ? kNullPartition : text);
  }
  return name;
}

}  // namespace colonnade
