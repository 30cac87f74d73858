// ALTER TABLE's changes to partitions.

#include <set>
#include <utility>

#include "sql/parse/statement_error.h"
#include "sql/statements/define/alter.h"
#include "sql/statements/files.h"
#include "sql/statements/partition_spec.h"
#include "sql/statements/write/insertion.h"

namespace colonnade::alteration {
namespace {

PartitionSpec SpecOf(const ast::PartitionSpec& written, const Context& context) {
  return {written, *context.table, context.session.analysis_context()};
}

std::vector<Value> WholePartition(const ast::PartitionSpec& written, const Context& context) {
  if (auto values = SpecOf(written, context).Whole()) return *std::move(values);
  FailAt(written.empty() ? context.statement.offset : written.front().column.offset,
         ErrorCode::kInvalid, "This needs a PARTITION clause that gives every value");
}

std::string PartitionFolder(const ast::Path& path, const Context& context) {
  const std::string& table_folder = context.table->location;
  if (table_folder.empty()) {
    FailAt(path.offset, ErrorCode::kUnsupported,
           "A partition's LOCATION is not supported in a table that has none. Give the table one, "
           "or use LOAD DATA");
  }
  const bool is_relative = !path.text.starts_with('/') && path.text.find(':') == std::string::npos;
  return At(path.offset, [&] {
    return ResolveLocation(is_relative ? table_folder + "/" + path.text : path.text,
                           context.session);
  });
}

void Change(const PartitionChanges& changes, const Context& context) {
  context.session.warehouse.ChangePartitions(*context.table, changes, context.session.cancel);
}

}  // namespace

void Apply(const ast::alter::AddPartitions& action, Context& context) {
  const SqlTable& table = *context.table;
  std::set<std::vector<Value>> taken;
  for (PartitionEntry& partition : context.session.warehouse.ListPartitions(table)) {
    taken.insert(std::move(partition.values));
  }
  PartitionChanges changes;
  for (const auto& [spec, location] : action.partitions) {
    std::vector<Value> values = WholePartition(spec, context);
    if (!taken.insert(values).second && !action.if_not_exists) {
      FailAt(spec.front().column.offset, ErrorCode::kAlreadyExists,
             "Table '{}' already has the partition {}", table.name.name,
             PartitionName(table, values));
    }
    changes.add.push_back({std::move(values), location ? PartitionFolder(*location, context) : ""});
  }
  Change(changes, context);
}

void Apply(const ast::alter::DropPartitions& action, Context& context) {
  PartitionChanges changes;
  for (const ast::PartitionSpec& spec : action.specs) {
    for (const ast::PartitionValue& entry : spec) {
      if (entry.value) continue;
      FailAt(entry.column.offset, ErrorCode::kInvalid, "Compare '{}' with a value, or leave it out",
             entry.column.text);
    }
    for (std::vector<Value>& values : SpecOf(spec, context).Find(context.session.warehouse)) {
      changes.drop.push_back(std::move(values));
    }
  }
  if (!changes.drop.empty()) {
    Change(changes, context);
  } else if (!action.if_exists) {
    // No error, as in Hive.
    context.notices.emplace_back("There is no such partition to drop");
  }
}

void Apply(const ast::alter::RenamePartition& action, Context& context) {
  context.editor().RenamePartition(*context.table,
                                   WholePartition(context.statement.partition, context),
                                   WholePartition(action.to, context));
}

void Apply(const ast::alter::ExchangePartitions& action, Context& context) {
  const SqlTable& table = *context.table;
  const auto source = context.session.names().RequireTable(action.source, Right::kAdmin);
  if (!table.is_managed() || !source->is_managed() || source->id == table.id ||
      FieldsOf(source->columns) != FieldsOf(table.columns) ||
      source->partition_columns != table.partition_columns) {
    FailAt(action.source.table.offset, ErrorCode::kInvalid,
           "EXCHANGE needs two managed tables with the same columns and partition columns");
  }
  const PartitionSpec spec(action.spec, *source, context.session.analysis_context());
  context.editor().MovePartitions(*source, table, spec.Require(context.session.warehouse));
}

void Apply(const ast::alter::Compact& /*action*/, Context& context) {
  if (!context.table->is_managed()) return;
  Change({.compact = SpecOf(context.statement.partition, context).Find(context.session.warehouse)},
         context);
}

void RelocatePartition(const std::string& location, Context& context) {
  const std::vector<Value> values = WholePartition(context.statement.partition, context);
  Change({.add = {{values, location}}, .drop = {values}}, context);
}

}  // namespace colonnade::alteration
