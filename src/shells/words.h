#pragma once

// What Tab offers in each language. Names that the user may not read are left out.

#include <string>
#include <string_view>

#include "base/access.h"
#include "shells/vocabulary.h"
#include "tables/warehouse.h"

namespace colonnade {

// The commonest, in lower case, with spaces between.
std::string_view SqlKeywords();

// Tables or databases where only they fit. Elsewhere also keywords, functions, and the columns of
// the tables that the statement mentions or, until it mentions one, of all in `database`.
Vocabulary SqlWords(const Warehouse& warehouse, const Access& access, const std::string& database,
                    const Typed& typed);

// Keywords, the wide tables of `database`, and the columns of those that are mentioned.
Vocabulary HqlWords(const Warehouse& warehouse, const Access& access, const std::string& database,
                    const Typed& typed);

// Commands, tables, options, columns or filters, by the place of the cursor.
Vocabulary HBaseWords(Warehouse& warehouse, const Access& access, const Typed& typed);

}  // namespace colonnade
