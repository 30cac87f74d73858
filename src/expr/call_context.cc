#include "expr/call_context.h"

#include <utility>

namespace colonnade {
namespace {

thread_local const CallScope* innermost_scope = nullptr;

}  // namespace

CallScope::CallScope(CallContext context)
    : context_(std::move(context)), outer_(std::exchange(innermost_scope, this)) {}

CallScope::~CallScope() { innermost_scope = outer_; }

CallContext CallScope::Current() {
  return innermost_scope != nullptr ? innermost_scope->context_ : CallContext();
}

}  // namespace colonnade
