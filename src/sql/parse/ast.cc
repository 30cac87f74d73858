#include "sql/parse/ast.h"

#include <algorithm>

namespace colonnade::ast {
namespace {

bool SameKey(const OrderKey& a, const OrderKey& b) {
  return a.descending == b.descending && a.nulls_first == b.nulls_first &&
         SameSyntax(a.expr, b.expr);
}

bool SameWindow(const Window* a, const Window* b) {
  if (a == nullptr || b == nullptr) return a == b;
  return a->base.text == b->base.text && a->frame == b->frame &&
         std::ranges::equal(a->partition_by, b->partition_by, SameSyntax) &&
         std::ranges::equal(a->order_by, b->order_by, SameKey);
}

}  // namespace

bool SameSyntax(const Expr& a, const Expr& b) {
  return a.kind == b.kind && a.name == b.name && a.qualifiers == b.qualifiers && a.type == b.type &&
         a.value == b.value && a.query == b.query && a.distinct == b.distinct &&
         a.ignore_nulls == b.ignore_nulls && a.descending == b.descending &&
         SameWindow(a.over.get(), b.over.get()) && std::ranges::equal(a.args, b.args, SameSyntax);
}

}  // namespace colonnade::ast
