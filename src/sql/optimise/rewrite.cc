#include "sql/optimise/rewrite.h"

#include "sql/optimise/disjunctions.h"
#include "sql/optimise/semi_joins.h"
#include "sql/plan/push_down.h"

namespace colonnade {

Query RewriteQuery(const Query& analysed) {
  return PushDownFilters(JoinExistenceTests(FactorDisjunctions(analysed)));
}

}  // namespace colonnade
