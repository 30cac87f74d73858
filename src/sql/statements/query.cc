#include <utility>
#include <variant>

#include "sql/statements/insertion.h"
#include "sql/statements/run_query.h"
#include "sql/statements/statements.h"

namespace colonnade::statements {

Result Run(const ast::Query& query, SessionState& session) {
  AnalysedQuery analysed = AnalyseQuery(query, session.analysis_context());
  return {std::move(analysed.columns), std::move(analysed.qualifiers),
          RunQuery(analysed.query, session)};
}

Result Run(const ast::Explain& explain, SessionState& session) {
  if (const auto* query = std::get_if<ast::Query>(&explain.statement)) {
    const AnalysedQuery analysed = AnalyseQuery(*query, session.analysis_context());
    return TextResult({"explain"}, ExplainRun(analysed.query, session));
  }
  const AnalysedInsert insert = AnalyseInsert(std::get<ast::Insert>(explain.statement), session);
  std::vector<std::string> lines = ExplainRun(insert.insertion.query, session);
  lines.insert(lines.begin(),
               fmt::format("Insert {} {}.{}", insert.options.overwrite ? "overwrite" : "into",
                           insert.table->name.database, insert.table->name.name));
  return TextResult({"explain"}, lines);
}

}  // namespace colonnade::statements
