#pragma once

#include "sql/parse/statement.h"
#include "sql/statements/result.h"
#include "sql/statements/session_state.h"

// What each kind of statement does.
namespace colonnade::statements {

// query.cc
Result Run(const ast::Query& query, SessionState& session);
Result Run(const ast::Explain& explain, SessionState& session);

// write.cc
Result Run(const ast::Insert& insert, SessionState& session);
Result Run(const ast::MultiInsert& multi, SessionState& session);
Result Run(const ast::ExplainWrite& explain, SessionState& session);
Result Run(const ast::Truncate& truncate, SessionState& session);

// change_rows.cc
Result Run(const ast::ChangeRows& change, SessionState& session);

// files_load.cc and files_tables.cc
Result Run(const ast::LoadData& load, SessionState& session);
Result Run(const ast::Repair& repair, SessionState& session);

// define.cc
Result Run(const ast::CreateDatabase& create, SessionState& session);
Result Run(const ast::AlterDatabase& alter, SessionState& session);
Result Run(const ast::DropDatabase& drop, SessionState& session);
Result Run(const ast::CreateView& create, SessionState& session);
Result Run(const ast::DropTable& drop, SessionState& session);
Result Run(const ast::CreateMacro& create, SessionState& session);
Result Run(const ast::DropMacro& drop, SessionState& session);

// define_table.cc
Result Run(const ast::CreateTable& create, SessionState& session);

// alter.cc
Result Run(const ast::AlterTable& alter, SessionState& session);

// show.cc
Result Run(const ast::ShowDatabases& show, SessionState& session);
Result Run(const ast::ShowTables& show, SessionState& session);
Result Run(const ast::ShowColumns& show, SessionState& session);
Result Run(const ast::ShowFunctions& show, SessionState& session);
Result Run(const ast::ShowPartitions& show, SessionState& session);
Result Run(const ast::ShowProperties& show, SessionState& session);

// show_create.cc
Result Run(const ast::ShowCreateTable& show, SessionState& session);
Result Run(const ast::ShowCreateDatabase& show, SessionState& session);

// describe.cc
Result Run(const ast::Describe& describe, SessionState& session);
Result Run(const ast::DescribeDatabase& describe, SessionState& session);
Result Run(const ast::DescribeFunction& describe, SessionState& session);

// configure.cc
Result Run(const ast::Use& use, SessionState& session);
Result Run(const ast::Set& set, SessionState& session);
Result Run(const ast::Reset& reset, SessionState& session);

inline Result Run(const ast::Ignored& /*statement*/, SessionState& /*session*/) { return {}; }

}  // namespace colonnade::statements
