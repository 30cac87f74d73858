#pragma once

// The parts of the parser. Each begins after its statement's leading keywords.

#include "hql/parse/scanner.h"
#include "hql/parse/statement.h"

namespace colonnade::hql {

CreateTable ParseCreateTable(Scanner& in);
AlterTable ParseAlterTable(Scanner& in);

Insert ParseInsert(Scanner& in);
Delete ParseDelete(Scanner& in);
Load ParseLoad(Scanner& in);

Select ParseSelect(Scanner& in);
Select ParseDump(Scanner& in);
Where ParseWhere(Scanner& in);

ColumnPattern ParseColumnPattern(Scanner& in);
// Takes FS or NO_ESCAPE, if one is next.
bool AcceptFormatOption(Scanner& in, TextFormat& format);

}  // namespace colonnade::hql
