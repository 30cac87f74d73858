#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "sql/parse/statement.h"
#include "sql/statements/session_state.h"

// What CREATE and ALTER share.
namespace colonnade {

// Appends them. Throws for a name that the table has, or a type that it cannot hold.
void AppendColumns(SqlTable& table, std::span<const ast::ColumnDefinition> columns);

// Sets table properties, some of which stand for parts of the definition. Returns the seconds of
// history asked for: those belong to the wide table, which other front ends and mappings share.
std::optional<int64_t> SetProperties(SqlTable& table, ast::Properties properties);
// The reverse of both, for showing.
ast::Properties PropertiesOf(const SqlTable& table, const SessionState& session);
// Throws unless `table` is mapped.
void RequireHistoryFits(const SqlTable& table);
void KeepHistory(const SqlTable& mapped, int64_t seconds, const SessionState& session);

}  // namespace colonnade
