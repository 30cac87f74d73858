#include "hql/statements/session.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include "hql/parse/fault.h"
#include "hql/parse/parser.h"
#include "hql/statements/rights.h"
#include "hql/statements/statements.h"

namespace colonnade::hql {
namespace {

void Run(const Pause& pause, Context& context) {
  using std::chrono::steady_clock;
  constexpr std::chrono::milliseconds kCancelLatency(20);
  const auto end = steady_clock::now() + std::chrono::nanoseconds(pause.nanos);
  for (auto now = steady_clock::now(); now < end; now = steady_clock::now()) {
    context.cancel.ThrowIfCancelled();
    std::this_thread::sleep_until(std::min(end, now + kCancelLatency));
  }
}

// The caller acts on it.
void Run(const Shutdown&, Context&) {}

template <typename... Kinds>
bool IsOneOf(const Statement& statement) {
  return (std::holds_alternative<Kinds>(statement) || ...);
}

// The class of a refusal by the layers below.
Fault FaultOf(const Statement& statement) {
  if (IsOneOf<CreateTable, AlterTable>(statement)) return Fault::kBadSchema;
  if (IsOneOf<Insert, Delete, Load>(statement)) return Fault::kBadKey;
  return IsOneOf<Select>(statement) ? Fault::kBadScan : Fault::kBadCommand;
}

}  // namespace

Session::Outcome Session::Execute(std::string_view text, TextPosition origin) {
  context_.cancel.Reset();
  const Statement statement = Parse(text, origin, context_.zone);
  RequireRights(statement, context_);
  try {
    std::visit([&](const auto& parsed) { Run(parsed, context_); }, statement);
  } catch (const HqlError&) {
    throw;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kInvalid && error.code() != ErrorCode::kNotFound) throw;
    throw HqlError(FaultOf(statement), error.what());
  }
  return std::holds_alternative<Shutdown>(statement) ? Outcome::kShutdownAsked : Outcome::kDone;
}

void Session::UseNamespace(std::string_view path) {
  const Use use{std::string(path)};
  RequireRights(use, context_);
  Run(use, context_);
}

}  // namespace colonnade::hql
