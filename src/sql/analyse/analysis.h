#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "sql/analyse/analyser.h"
#include "sql/analyse/plan_builder.h"
#include "sql/analyse/scope.h"

// What the analyser's files share.
namespace colonnade::analysis {

class Binder;

// The state of one statement's analysis.
struct State {
  // A view or a macro whose text is being analysed.
  struct Definition {
    std::string label;            // For messages.
    const std::string* database;  // The one in which it finds tables.
  };

  NameLookup names() const {
    return definitions.empty() ? context.names : context.names.In(*definitions.back().database);
  }

  const AnalysisContext& context;
  PlanBuilder builder;
  size_t depth = 0;
  std::vector<Definition> definitions;  // From the outermost.
  size_t expansions = 0;
};

// Holds one level of recursion. WITH queries can nest more deeply than the text does.
class Descent {
 public:
  Descent(State& state, size_t offset, size_t levels);
  ~Descent() { state_.depth -= levels_; }
  Descent(const Descent&) = delete;
  Descent& operator=(const Descent&) = delete;

 private:
  State& state_;
  size_t levels_;
};

// What a query can name, beyond the catalog and its own FROM clause.
struct Surroundings {
  State& state;
  // The expression that holds this subquery, or nullptr.
  Binder* outer = nullptr;
  // The innermost WITH queries, and the surroundings of their WITH clause.
  std::span<const ast::NamedQuery> with;
  const Surroundings* around_with = nullptr;
  // Those of `with` that are being analysed. Inside them, their names mean something further out.
  std::vector<const ast::NamedQuery*> open;
};

// A plan, and the names of its columns.
struct Relation {
  PlanPtr plan;
  std::vector<std::string> names;
  std::vector<std::string> qualifiers;  // As in AnalysedQuery.
};

struct Input {
  PlanPtr plan;
  Scope scope;
};

// analyser.cc
Relation AnalyseRelation(const ast::Query& query, const Surroundings& around,
                         std::span<const Type> value_types = {});

// analyse_select.cc. Applies the query's ORDER BY too, but not its LIMIT.
Relation AnalyseSelect(const ast::Select& select, const ast::Query& query, Input input,
                       const Surroundings& around);

// SELECT * with the query's ORDER BY.
Relation SelectAll(Input input, bool distinct, const ast::Query& query, const Surroundings& around);

// analyse_from.cc
Input AnalyseFrom(const ast::From& from, const Surroundings& around);
Input AsInput(Relation relation, std::string_view alias);

// analyse_definitions.cc
Relation AnalyseView(const SqlTable& view, size_t offset, State& state);
ExprPtr ExpandMacro(const Macro& macro, const ast::Expr& call, std::vector<ExprPtr> args,
                    State& state);

// analyse_table_functions.cc
// Adds the function's columns to `input`, after those that it has. `args` are over its plan.
void ApplyTableFunction(const ast::LateralView& view, std::vector<ExprPtr> args, Input& input,
                        PlanBuilder& builder);
void ApplyLateralView(const ast::LateralView& view, Input& input, const Surroundings& around);

// analyse_scans.cc
ScanStep AnalyseCells(const ast::TableFunction& call, const Surroundings& around);
ScanStep AnalyseSplits(const ast::TableFunction& call, const Surroundings& around);
// In nanoseconds.
int64_t AnalyseAsOf(const ast::Expr& time, const SqlTable& mapped, const Surroundings& around);

// analyse_values.cc
Relation AnalyseValues(const ast::Values& values, const Surroundings& around,
                       std::span<const Type> types);

}  // namespace colonnade::analysis
