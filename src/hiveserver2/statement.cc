#include "hiveserver2/statement.h"

#include <absl/strings/strip.h>

#include "sql/parse/names.h"

namespace colonnade::hive {
namespace {

void NameAsHiveDoes(Result& result, const Settings& settings) {
  const bool qualifies = !settings.Is("hive.resultset.use.unique.column.names", "false");
  for (size_t i = 0; i < result.columns.size(); ++i) {
    std::string& name = result.columns[i].name;
    if (qualifies && i < result.qualifiers.size() && !result.qualifiers[i].empty()) {
      name = fmt::format("{}.{}", result.qualifiers[i], name);
    }
    name = LowerName(name);
  }
}

}  // namespace

void ApplySettings(const ClientSettings& settings, SessionState& state) {
  for (const auto& [key, value] : settings) {
    if (key != "use:database") {
      state.settings.Set(absl::StripPrefix(key, "set:"), value);
    } else if (value != kDefaultDatabase) {
      // JDBC always names `default`, which the user may have no right to.
      state.current_database = state.names().RequireDatabase({value});
    }
  }
}

ParsedStatement::Kind Statement::Compile() {
  return statement_.Compile(text_, {},
                            [this](SessionState& state) { ApplySettings(settings_, state); });
}

Result Statement::Run() {
  Result result = statement_.Run();
  NameAsHiveDoes(result, statement_.state().settings);
  return result;
}

}  // namespace colonnade::hive
