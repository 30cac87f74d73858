// ALTER TABLE and ALTER VIEW: names, properties, formats and constraints.

#include "sql/statements/define/alter.h"

#include <algorithm>
#include <utility>

#include "sql/parse/statement_error.h"
#include "sql/statements/constraints.h"
#include "sql/statements/define/define_table.h"
#include "sql/statements/files.h"
#include "sql/statements/partition_spec.h"
#include "sql/statements/statements.h"
#include "streams/past_rows.h"

namespace colonnade {
namespace alteration {
namespace {

// Returns whether the statement was about one partition's format, and so is done.
bool PassOverPartitionFormat(Context& context) {
  if (context.statement.partition.empty()) return false;
  if (!context.table->is_managed()) {
    FailUnsupported(context.statement.offset, "A partition with a format of its own");
  }
  context.notices.emplace_back(
      "A partition has no format of its own. LOAD DATA reads files in the table's");
  return true;
}

template <typename... Actions>
bool IsOneOf(const ast::AlterTable& statement) {
  return (std::holds_alternative<Actions>(statement.action) || ...);
}

void RequireActionFits(const ast::AlterTable& statement, const SqlTable& table,
                       const SessionState& session) {
  using namespace ast::alter;
  if (statement.view != table.view.has_value()) {
    FailAt(statement.table.table.offset, ErrorCode::kInvalid, "'{}' is a {}", table.name.name,
           table.view ? "view. Use ALTER VIEW" : "table. Use ALTER TABLE");
  }
  if (table.view &&
      !IsOneOf<NoEffect, Rename, ast::alter::SetProperties, AddPartitions, DropPartitions>(
          statement)) {
    FailAt(statement.offset, ErrorCode::kInvalid,
           "Only a view's name, query, properties and partitions can be altered");
  }
  if (statement.partition.empty()) return;
  PartitionSpec(statement.partition, table, session.analysis_context()).Require(session.warehouse);
  const auto* properties = std::get_if<ast::alter::SetProperties>(&statement.action);
  if (!IsOneOf<NoEffect, SetFormat, SetLocation, RenamePartition, Compact>(statement) &&
      (properties == nullptr || !properties->of_serde)) {
    FailUnsupported(statement.offset, "Doing this to one partition, and not to the table,");
  }
}

}  // namespace

void Apply(const ast::alter::NoEffect& /*action*/, Context& /*context*/) {}

void Apply(const ast::alter::Rename& action, Context& context) {
  const SqlTable& table = *context.table;
  SqlTable after = table;
  after.name = {context.session.names().RequireDatabase(action.to.database), action.to.table.text};
  // By default a mapping finds its wide table by its own name.
  if (table.mapping) MapOtherWideTable(after, table.mapping->wide_table);
  for (Constraint& key : after.constraints) {
    if (TableName{key.parent_database, key.parent_table} != table.name) continue;
    key.parent_database = after.name.database;
    key.parent_table = after.name.name;
  }
  if (after.name == table.name ||
      (table.session == 0 && context.session.warehouse.MatchTable(after.name))) {
    FailAt(action.to.table.offset, ErrorCode::kAlreadyExists, "Table '{}' already exists",
           after.name.name);
  }
  Commit({std::move(after)}, context);
}

void Apply(const ast::alter::SetProperties& action, Context& context) {
  if (action.of_serde && PassOverPartitionFormat(context)) return;
  SqlTable after = *context.table;
  std::optional<int64_t> history;
  if (action.of_serde) {
    for (const auto& [name, value] : action.set) after.serde_properties[name] = value;
    for (const std::string& name : action.unset) after.serde_properties.erase(name);
  } else {
    const ast::Properties old = PropertiesOf(after, context.session);
    history = SetProperties(after, action.set);
    for (const std::string& name : action.unset) {
      if (!old.contains(name) && !action.if_exists) {
        Fail(ErrorCode::kNotFound, "Table '{}' has no property '{:.200}'", after.name.name, name);
      }
      if (name == kHistoryProperty && old.contains(name)) history = 0;
      if (name == "comment") after.comment.clear();
      if (name == "EXTERNAL") after.external = false;
      after.properties.erase(name);
    }
  }
  if (history) RequireHistoryFits(after);
  if (after.mapping) after.mapping = ParseMapping(after);
  Commit({after}, context);
  if (history) KeepHistory(after, *history, context.session);
}

void Apply(const ast::alter::SetFormat& action, Context& context) {
  if (PassOverPartitionFormat(context)) return;
  SqlTable after = *context.table;
  if (after.mapping) Fail(ErrorCode::kInvalid, "A table that maps a wide table has no file format");
  if (!after.location.empty() && !context.session.warehouse.ListPartitions(after).empty()) {
    // In Hive they would keep the old one.
    FailUnsupported(context.statement.offset,
                    "Changing the format of a table with partitions of files");
  }
  if (!action.format.stored_as.empty()) after.stored_as = action.format.stored_as;
  after.serde = action.format.serde;
  for (const auto& [name, value] : action.format.serde_properties) {
    after.serde_properties[name] = value;
  }
  Commit({std::move(after)}, context);
}

void Apply(const ast::alter::SetLocation& action, Context& context) {
  if (context.table->location.empty()) {
    Fail(ErrorCode::kUnsupported,
         "SET LOCATION is not supported on a table that was created without one");
  }
  SqlTable after = *context.table;
  after.location = At(action.location.offset,
                      [&] { return ResolveLocation(action.location.text, context.session); });
  if (context.statement.partition.empty()) {
    Commit({std::move(after)}, context);
  } else {
    RelocatePartition(after.location, context);
  }
}

void Apply(const ast::alter::AddConstraint& action, Context& context) {
  SqlTable after = *context.table;
  AddConstraints(after, {&action.definition, 1}, context.session, context.notices);
  Commit({std::move(after)}, context);
}

void Apply(const ast::alter::DropConstraint& action, Context& context) {
  SqlTable after = *context.table;
  const auto is_named = [&](const Constraint& constraint) {
    return constraint.name == action.name.text;
  };
  if (std::erase_if(after.constraints, is_named) == 0) {
    FailAt(action.name.offset, ErrorCode::kNotFound,
           "Table '{}' has no constraint '{}'. SHOW CREATE TABLE lists them", after.name.name,
           action.name.text);
  }
  Commit({std::move(after)}, context);
}

void Commit(TableChange change, Context& context) {
  SqlTable& after = change.after;
  if (after.mapping) after.mapping = ParseMapping(after);
  if (!after.location.empty()) CheckExternalTable(after);
  context.session.names().RequireRight(Right::kAdmin, after);
  context.editor().Alter(context.table, std::move(change));
}

}  // namespace alteration

Result statements::Run(const ast::AlterTable& alter, SessionState& session) {
  alteration::Context context{alter, session.names().RequireTable(alter.table, Right::kAdmin),
                              session};
  alteration::RequireActionFits(alter, *context.table, session);
  At(alter.offset, [&] {
    std::visit([&](const auto& action) { alteration::Apply(action, context); }, alter.action);
  });
  return {.notices = std::move(context.notices)};
}

}  // namespace colonnade
