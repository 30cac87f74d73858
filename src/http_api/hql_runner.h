#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "hql/statements/session.h"
#include "http_api/script_output.h"

namespace colonnade::http_api {

// Throws kUnsupported for a command that only the shell has.
std::vector<ScriptStatement> SplitHql(std::string_view script);
// Whether it is a SELECT that writes no file.
bool IsHqlQuery(const ScriptStatement& statement);

// An HQL session, whose SELECT gives rows rather than text. Its files are the server's. For one
// thread at a time, except for Cancel.
class HqlRunner final : private hql::Host {
 public:
  HqlRunner(Instance& instance, const Access& access)
      : access_(access), session_(instance, *this, access, {}) {}

  hql::Session::Outcome Run(const ScriptStatement& statement, RowLimit& output);
  void Use(const std::string& database) { session_.UseNamespace(hql::NamespacePath(database)); }
  const std::string& current_database() const { return session_.current_database(); }
  void Cancel() { session_.Cancel(); }

 private:
  void Print(std::string_view text) override;
  void Inform(std::string_view /*text*/) override {}
  void Warn(std::string_view message) override { output_->target().Notice(message); }
  InputPlace FindInput(const std::string& path) override;
  std::unique_ptr<hql::OutputFile> CreateOutput(const std::string& path) override;

  const Access access_;
  hql::Session session_;
  // Of the running statement.
  RowLimit* output_ = nullptr;
  std::vector<std::string> columns_;  // None if it prints text.
};

}  // namespace colonnade::http_api
