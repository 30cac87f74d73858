#pragma once

#include <map>
#include <string>
#include <utility>

#include "api/shared_session.h"

namespace colonnade::hive {

// As clients send them: `K`, `set:hiveconf:K`, `set:hivevar:K` or `use:database`.
using ClientSettings = std::map<std::string, std::string>;

// Throws for a database or a setting that it cannot use.
void ApplySettings(const ClientSettings& settings, SessionState& state);

// A SharedStatement with Hive's settings and names.
class Statement {
 public:
  // `settings` are for this statement only. `session` must outlive it.
  Statement(SharedSession& session, std::string text, ClientSettings settings)
      : text_(std::move(text)), settings_(std::move(settings)), statement_(session) {}

  const std::string& text() const { return text_; }
  ParsedStatement::Kind Compile();
  // The columns are named as in Hive. This object must outlive the result.
  Result Run();
  void Cancel() { statement_.Cancel(); }

 private:
  const std::string text_;
  const ClientSettings settings_;
  SharedStatement statement_;
};

}  // namespace colonnade::hive
