#include <utility>
#include <variant>

#include "sql/statements/run_query.h"
#include "sql/statements/statements.h"
#include "sql/statements/write/insertion.h"

namespace colonnade::statements {

Result Run(const ast::Query& query, SessionState& session) {
  AnalysedQuery analysed = AnalyseQuery(query, session.analysis_context());
  return {std::move(analysed.columns), std::move(analysed.qualifiers),
          RunQuery(analysed.query, session)};
}

Result Run(const ast::Explain& explain, SessionState& session) {
  const auto lines_of = [&](const Query& query) {
    return explain.analyze ? ExplainAnalyzed(query, session) : ExplainRun(query, session);
  };
  if (const auto* query = std::get_if<ast::Query>(&explain.statement)) {
    const AnalysedQuery analysed = AnalyseQuery(*query, session.analysis_context());
    return TextResult({"explain"}, lines_of(analysed.query));
  }
  const AnalysedInsert insert = AnalyseInsert(std::get<ast::Insert>(explain.statement), session);
  std::vector<std::string> lines = lines_of(insert.insertion.query);
  lines.insert(lines.begin(),
               fmt::format("Insert {} {}.{}", insert.options.overwrite ? "overwrite" : "into",
                           insert.table->name.database, insert.table->name.name));
  return TextResult({"explain"}, lines);
}

}  // namespace colonnade::statements
