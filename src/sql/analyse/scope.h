#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "expr/expr.h"
#include "sql/parse/ast.h"

namespace colonnade::analysis {

// The columns that a FROM clause offers, by name.
struct Scope {
  struct Column {
    std::string database;
    std::string table;
    std::string name;
    ExprPtr value;
    // USING has merged it with another, so it answers only to its table's name.
    bool merged = false;
    bool from_using = false;  // It is what such columns were merged into.
    bool in_star = true;      // Whether a bare `*` lists it.
  };

  // Returns nullptr if there is none. Throws if there are several.
  const Column* Find(std::span<const std::string> qualifiers, std::string_view name,
                     size_t offset) const;
  // The columns of `*` or `table.*`. Throws if there are none.
  std::vector<const Column*> Expand(const ast::Expr& star) const;
  // Explains why Find found nothing. `aliases` are further names to suggest.
  [[noreturn]] void FailUnknown(const ast::Expr& column, std::vector<std::string> aliases) const;

  std::vector<Column> columns;
};

// `table.column`, for messages.
std::string WrittenName(const ast::Expr& column);

}  // namespace colonnade::analysis
