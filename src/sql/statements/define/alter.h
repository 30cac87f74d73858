#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sql/parse/statement.h"
#include "sql/statements/session_state.h"
#include "tables/table_editor.h"

// What each action of ALTER TABLE does.
namespace colonnade::alteration {

struct Context {
  TableEditor editor() const { return {session.warehouse, session.cancel}; }

  const ast::AlterTable& statement;
  std::shared_ptr<const SqlTable> table;
  SessionState& session;
  std::vector<std::string> notices;
};

// alter.cc
void Apply(const ast::alter::NoEffect& action, Context& context);
void Apply(const ast::alter::Rename& action, Context& context);
void Apply(const ast::alter::SetProperties& action, Context& context);
void Apply(const ast::alter::SetFormat& action, Context& context);
void Apply(const ast::alter::SetLocation& action, Context& context);
void Apply(const ast::alter::AddConstraint& action, Context& context);
void Apply(const ast::alter::DropConstraint& action, Context& context);
// Derives anew what follows from the edited definition, checks it, and commits.
void Commit(TableChange change, Context& context);

// alter_columns.cc
void Apply(const ast::alter::SetColumns& action, Context& context);
void Apply(const ast::alter::ChangeColumn& action, Context& context);
void Apply(const ast::alter::DropColumn& action, Context& context);

// alter_partitions.cc
void Apply(const ast::alter::AddPartitions& action, Context& context);
void Apply(const ast::alter::DropPartitions& action, Context& context);
void Apply(const ast::alter::RenamePartition& action, Context& context);
void Apply(const ast::alter::ExchangePartitions& action, Context& context);
void Apply(const ast::alter::Compact& action, Context& context);
void RelocatePartition(const std::string& location, Context& context);

}  // namespace colonnade::alteration
