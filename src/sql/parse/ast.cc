#include "sql/parse/ast.h"

#include <algorithm>

namespace colonnade::ast {

bool SameSyntax(const Expr& a, const Expr& b) {
  return a.kind == b.kind && a.name == b.name && a.qualifiers == b.qualifiers && a.type == b.type &&
         a.value == b.value && a.query == b.query && a.distinct == b.distinct &&
         std::ranges::equal(a.args, b.args, SameSyntax);
}

}  // namespace colonnade::ast
