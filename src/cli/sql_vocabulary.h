#pragma once

#include <string>

#include "cli/completion.h"

namespace colonnade {

// Tables or databases where only they fit. Elsewhere also keywords, functions, and the columns of
// the tables that the statement mentions or, until it mentions one, of all in `database`.
Vocabulary SqlVocabulary(const Warehouse& warehouse, const std::string& database,
                         const Typed& typed);

}  // namespace colonnade
