#include "hiveserver2/statement.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/strip.h>

#include "sql/parse/names.h"

namespace colonnade::hive {
namespace {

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

SharedSession::SharedSession(Instance& instance, const Access& access,
                             const ClientSettings& settings)
    : state_{instance.warehouse(), instance.resources(), instance.duck(), instance.query_memory(),
             access} {
  ApplySettings(settings, state_);
}

Result SharedSession::WithNames(const std::function<Result(const NameLookup&)>& list) {
  const std::scoped_lock lock(mutex_);
  return list(state_.names());
}

Statement::Statement(SharedSession& session, std::string text, ClientSettings settings)
    : session_(session),
      text_(std::move(text)),
      settings_(std::move(settings)),
      state_{session.state_.warehouse, session.state_.resources, session.state_.duck,
             session.state_.memory, session.access()} {}

void Statement::InSession(const std::function<void(SessionState& shared)>& work) {
  std::unique_lock lock(session_.mutex_, std::defer_lock);
  do {
    state_.cancel.ThrowIfCancelled();
  } while (!lock.try_lock_for(std::chrono::milliseconds(20)));
  SessionState& shared = session_.state_;
  std::swap(state_.own, shared.own);
  const absl::Cleanup give_back = [&] { std::swap(state_.own, shared.own); };
  work(shared);
}

ParsedStatement::Kind Statement::Compile() {
  InSession([this](const SessionState& shared) {
    state_.current_database = shared.current_database;
    state_.settings = shared.settings;
    ApplySettings(settings_, state_);
    parsed_.emplace(text_, TextPosition(), std::span<const Parameter>(), state_);
    if (parsed_->kind() == ParsedStatement::Kind::kQuery) parsed_->AnalyseQueryEarly();
  });
  return parsed_->kind();
}

Result Statement::Run() {
  const absl::Cleanup free_syntax = [this] { parsed_.reset(); };
  Result result;
  if (parsed_->kind() == ParsedStatement::Kind::kQuery) {
    result = parsed_->Run();
  } else {
    InSession([&](SessionState& shared) {
      const std::string database = state_.current_database;
      const bool sets = parsed_->kind() == ParsedStatement::Kind::kSetting;
      if (sets) state_.settings = shared.settings;
      result = parsed_->Run();
      if (sets) shared.settings = state_.settings;
      if (state_.current_database != database) shared.current_database = state_.current_database;
    });
  }
  NameAsHiveDoes(result, state_.settings);
  return result;
}

}  // namespace colonnade::hive
