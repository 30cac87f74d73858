#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sql/parse/grammar.h"
#include "sql/parse/statement.h"

// The rules of the statements that are no queries. Those for a whole one start after its first
// word.
namespace colonnade::grammar {

using StatementBody = ast::Statement::Body;

// parse_write.cc
bool StartsQueryOrWrite(const TokenCursor& in);
// Starts at the first word.
StatementBody ParseQueryOrWrite(TokenCursor& in);
ast::LoadData ParseLoad(TokenCursor& in);
ast::Truncate ParseTruncate(TokenCursor& in);
// Empty if there is no PARTITION. Only with `comparisons` may it hold others than `=`.
ast::PartitionSpec ParsePartitionSpec(TokenCursor& in, bool comparisons = false);
ast::Path ParsePath(TokenCursor& in);

// parse_define.cc
StatementBody ParseCreate(TokenCursor& in);
StatementBody ParseDrop(TokenCursor& in);
// AS query
void ParseViewQuery(TokenCursor& in, ast::CreateView& view);

// parse_create_table.cc
ast::CreateTable ParseCreateTable(TokenCursor& in);
ast::Properties ParseProperties(TokenCursor& in);
// Each of these four reads its clause if it is there.
void AcceptSerdeProperties(TokenCursor& in, ast::Properties& properties);
void AcceptRowFormat(TokenCursor& in, ast::FileFormat& format);
void AcceptStoredAs(TokenCursor& in, ast::FileFormat& format);
// CLUSTERED BY and SKEWED BY. Returns the columns that they name.
std::vector<ast::Name> AcceptBuckets(TokenCursor& in);
// What follows STORED AS.
void ParseFileFormat(TokenCursor& in, ast::FileFormat& format);

// parse_columns.cc
// (column, ...), with constraints among them. Without `needs_types` a type may be left out.
std::vector<ast::ColumnDefinition> ParseColumns(
    TokenCursor& in, bool needs_types, std::vector<ast::ConstraintDefinition>& constraints);
// What may follow a column's type. Returns whether there was a comment.
bool ParseColumnOptions(TokenCursor& in, ast::ColumnDefinition& column,
                        std::vector<ast::ConstraintDefinition>& constraints);
ast::ConstraintDefinition ParseTableConstraint(TokenCursor& in);
// The text from `start` up to `end`, for keeping. Throws if it holds a parameter.
std::string TextBetween(TokenCursor start, const TokenCursor& end);

// parse_alter.cc
StatementBody ParseAlter(TokenCursor& in);
ast::Repair ParseMsck(TokenCursor& in);

// parse_show.cc
StatementBody ParseShow(TokenCursor& in);
StatementBody ParseDescribe(TokenCursor& in);

}  // namespace colonnade::grammar
