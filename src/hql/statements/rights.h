#pragma once

#include "hql/parse/statement.h"
#include "hql/statements/context.h"

namespace colonnade::hql {

// Throws kDenied unless the user may run `statement`. It goes by names alone, so a refusal does not
// tell what exists.
void RequireRights(const Statement& statement, const Context& context);

}  // namespace colonnade::hql
