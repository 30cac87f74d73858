#include "sql/analyse/scope.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "sql/parse/names.h"
#include "sql/parse/statement_error.h"

namespace colonnade::analysis {
namespace {

bool AnswersTo(const Scope::Column& column, std::span<const std::string> qualifiers) {
  if (qualifiers.empty()) return !column.merged;
  return qualifiers.size() <= 2 && SameName(column.table, qualifiers.back()) &&
         (qualifiers.size() == 1 || SameName(column.database, qualifiers.front()));
}

[[noreturn]] void FailUnknownTable(const Scope& scope, const ast::Expr& column) {
  std::vector<std::string> known;
  for (const Scope::Column& candidate : scope.columns) {
    if (known.empty() || known.back() != candidate.table) known.emplace_back(candidate.table);
  }
  throw StatementError(
      column.offset, ErrorCode::kNotFound,
      fmt::format("There is no table or alias '{}' here{}", fmt::join(column.qualifiers, "."),
                  DidYouMean(column.qualifiers.back(), known)),
      StatementError::Fault::kNoColumn, column.qualifiers.front());
}

}  // namespace

const Scope::Column* Scope::Find(std::span<const std::string> qualifiers, std::string_view name,
                                 size_t offset) const {
  const Column* found = nullptr;
  for (const Column& column : columns) {
    if (!SameName(column.name, name) || !AnswersTo(column, qualifiers)) continue;
    if (found != nullptr && found->table != column.table && !found->table.empty() &&
        !column.table.empty()) {
      FailAt(offset, ErrorCode::kInvalid, "Column '{0}' is ambiguous. Write {1}.{0} or {2}.{0}",
             name, found->table, column.table);
    }
    if (found != nullptr) {
      FailAt(offset, ErrorCode::kInvalid, "Several columns are named '{}'. Give them aliases",
             name);
    }
    found = &column;
  }
  return found;
}

std::vector<const Scope::Column*> Scope::Expand(const ast::Expr& star) const {
  std::vector<const Column*> found;
  for (const Column& column : columns) {
    if (star.qualifiers.empty() ? column.in_star : AnswersTo(column, star.qualifiers)) {
      found.push_back(&column);
    }
  }
  if (!found.empty()) return found;
  if (!star.qualifiers.empty()) FailUnknownTable(*this, star);
  FailAt(star.offset, ErrorCode::kInvalid, "* needs a FROM clause");
}

void Scope::FailUnknown(const ast::Expr& column, std::vector<std::string> aliases) const {
  std::vector<std::string> known;
  if (column.qualifiers.empty()) known = std::move(aliases);
  for (const Column& candidate : columns) {
    if (AnswersTo(candidate, column.qualifiers)) known.push_back(candidate.name);
  }
  if (known.empty() && !column.qualifiers.empty()) FailUnknownTable(*this, column);
  throw StatementError(
      column.offset, ErrorCode::kNotFound,
      fmt::format("There is no column '{}'{}", WrittenName(column), DidYouMean(column.name, known)),
      StatementError::Fault::kNoColumn, column.name);
}

std::string WrittenName(const ast::Expr& column) {
  if (column.qualifiers.empty()) return column.name;
  return fmt::format("{}.{}", fmt::join(column.qualifiers, "."), column.name);
}

}  // namespace colonnade::analysis
