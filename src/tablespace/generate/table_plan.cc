#include "tablespace/generate/table_plan.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <iterator>

#include "base/error.h"
#include "tablespace/generate/descriptor/column_lists.h"
#include "tablespace/generate/error_context.h"

namespace colonnade::tablespace::generate {
namespace {

constexpr size_t kMaxPartitions = 10'000;
constexpr size_t kMaxTables = 1'000;
constexpr size_t kMaxNameBytes = 128;

void CheckTable(const TableDescriptor& table) {
  if (table.inputs.empty()) Fail(ErrorCode::kInvalid, "It needs tableInputs");
  const int keys = static_cast<int>(!table.key_columns.empty()) +
                   static_cast<int>(!table.key_expression.empty()) +
                   static_cast<int>(!table.key_script.empty());
  if (table.replicated && keys > 0) {
    Fail(ErrorCode::kInvalid, "A replicate-all table has no key. Move it to partitionedTables");
  }
  if (!table.replicated && keys != 1) {
    Fail(ErrorCode::kInvalid,
         "It needs exactly one of partitionFields, partitionExpression and partitionByJavaScript");
  }
}

std::vector<Field> ColumnsOf(const TablePlan& plan) {
  std::vector<Field> columns = ParseSchema(plan.descriptor->schema);
  if (!columns.empty()) return columns;
  const auto is_text = [](const SizedSource& input) { return input.source->columns().empty(); };
  if (plan.sources.empty() || std::ranges::any_of(plan.sources, is_text)) {
    Fail(ErrorCode::kInvalid, "It needs a schema, such as id:int,name:string, since {}",
         plan.sources.empty() ? "its inputs have no files" : "text has none of its own");
  }
  return InferSchema(plan.sources.front().source->columns());
}

void PlanKeys(TablePlan& plan, const CancelToken& cancel) {
  const TableDescriptor& table = *plan.descriptor;
  const auto make_with = [&](std::string_view field, const KeyMakers::Factory& factory) {
    plan.keys = Within(field, [&] { return std::make_unique<KeyMakers>(factory); });
  };
  if (!table.key_expression.empty()) {
    make_with("partitionExpression", [&table, columns = plan.columns] {
      return ExpressionKeys(table.key_expression, columns);
    });
  } else if (!table.key_script.empty()) {
    make_with("partitionByJavaScript", [&table, &cancel, columns = plan.columns] {
      return ScriptKeys(table.key_script, columns, cancel);
    });
  } else {
    const std::vector<size_t> key =
        Within("partitionFields", [&] { return ParseColumns(table.key_columns, plan.columns); });
    for (const size_t column : key) plan.key_types.push_back(plan.columns[column].type);
    plan.keys = std::make_unique<KeyMakers>([key] { return ColumnKeys(key); });
  }
}

TablePlan PlanTable(const TableDescriptor& table, const RunQuery& run_query,
                    const LoadContext& context) {
  TablePlan plan{.descriptor = &table};
  for (const InputDescriptor& input : table.inputs) {
    std::ranges::move(OpenInput(input, run_query, context), std::back_inserter(plan.sources));
  }
  plan.columns = ColumnsOf(plan);
  for (const SizedSource& input : plan.sources) input.source->Check(plan.columns);
  if (!table.replicated) PlanKeys(plan, context.cancel);
  plan.order =
      Within("insertionOrderBy", [&] { return ParseOrder(table.insertion_order, plan.columns); });
  for (const std::string& text : table.indexes) {
    const std::vector<size_t> index =
        Within("indexes", [&] { return ParseColumns(text, plan.columns); });
    if (std::ranges::count(plan.indexes, index) == 0) plan.indexes.push_back(index);
  }
  return plan;
}

void CheckCopartitioned(const std::vector<TablePlan>& tables) {
  const TablePlan* first = nullptr;
  for (const TablePlan& table : tables) {
    if (table.key_types.empty()) continue;
    if (first == nullptr) first = &table;
    if (table.key_types == first->key_types) continue;
    Fail(ErrorCode::kInvalid,
         "The tables {} and {} are not co-partitioned: their partitionFields ({}) and ({}) must "
         "have the same number and types",
         first->descriptor->name, table.descriptor->name, first->descriptor->key_columns,
         table.descriptor->key_columns);
  }
}

}  // namespace

void CheckDescriptor(const Descriptor& descriptor) {
  const std::string& name = descriptor.name;
  const auto is_plain = [](char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '-' || c == '.';
  };
  if (name.empty() || name.size() > kMaxNameBytes || name.front() == '.' ||
      !std::ranges::all_of(name, is_plain)) {
    Fail(ErrorCode::kInvalid,
         "Its name must have 1 to {} letters, digits, '_', '-' and '.', and not begin with '.'",
         kMaxNameBytes);
  }
  if (descriptor.partitions == 0 || descriptor.partitions > kMaxPartitions) {
    Fail(ErrorCode::kInvalid, "nPartitions must be from 1 to {}", kMaxPartitions);
  }
  if (std::ranges::all_of(descriptor.tables, &TableDescriptor::replicated)) {
    Fail(ErrorCode::kInvalid, "It needs at least one table in partitionedTables");
  }
  if (descriptor.tables.size() > kMaxTables) {
    Fail(ErrorCode::kLimit, "It has more than the limit of {} tables", kMaxTables);
  }
  for (const TableDescriptor& table : descriptor.tables) {
    if (table.name.empty()) Fail(ErrorCode::kInvalid, "Every table needs a name");
    Within("table " + table.name, [&] { CheckTable(table); });
  }
}

std::vector<TablePlan> PlanTables(const Descriptor& descriptor, const RunQuery& run_query,
                                  const LoadContext& context) {
  std::vector<TablePlan> tables;
  for (const TableDescriptor& table : descriptor.tables) {
    tables.push_back(
        Within("table " + table.name, [&] { return PlanTable(table, run_query, context); }));
  }
  CheckCopartitioned(tables);
  return tables;
}

}  // namespace colonnade::tablespace::generate
