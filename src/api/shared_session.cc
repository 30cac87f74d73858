#include "api/shared_session.h"

#include <absl/cleanup/cleanup.h>

namespace colonnade {

SharedStatement::SharedStatement(SharedSession& session)
    : session_(session),
      state_{session.state_.warehouse, session.state_.resources, session.state_.duck,
             session.state_.memory, session.access()} {}

void SharedStatement::Borrowing(const Work& work) {
  std::unique_lock lock(session_.mutex_, std::defer_lock);
  do {
    state_.cancel.ThrowIfCancelled();
  } while (!lock.try_lock_for(std::chrono::milliseconds(20)));
  SessionState& shared = session_.state_;
  std::swap(state_.own, shared.own);
  const absl::Cleanup give_back = [&] { std::swap(state_.own, shared.own); };
  work(shared);
}

void SharedStatement::InSession(const Work& work) {
  Borrowing([&](const SessionState& shared) {
    state_.current_database = shared.current_database;
    state_.settings = shared.settings;
    work(state_);
  });
}

ParsedStatement::Kind SharedStatement::Compile(std::string_view text,
                                               std::span<const Parameter> parameters,
                                               const Work& adjust) {
  InSession([&](SessionState& state) {
    if (adjust) adjust(state);
    parsed_.emplace(text, TextPosition(), parameters, state);
    if (parsed_->kind() == ParsedStatement::Kind::kQuery) parsed_->AnalyseQueryEarly();
  });
  return parsed_->kind();
}

Result SharedStatement::Run() {
  const absl::Cleanup free_syntax = [this] { parsed_.reset(); };
  if (parsed_->kind() == ParsedStatement::Kind::kQuery) return parsed_->Run();
  Result result;
  Borrowing([&](SessionState& shared) {
    const std::string database = state_.current_database;
    const bool sets = parsed_->kind() == ParsedStatement::Kind::kSetting;
    if (sets) state_.settings = shared.settings;
    result = parsed_->Run();
    if (sets) shared.settings = state_.settings;
    if (state_.current_database != database) shared.current_database = state_.current_database;
  });
  return result;
}

}  // namespace colonnade
