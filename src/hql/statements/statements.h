#pragma once

#include "hql/parse/statement.h"
#include "hql/statements/context.h"

namespace colonnade::hql {

void Run(const CreateNamespace& create, Context& context);
void Run(const DropNamespace& drop, Context& context);
void Run(const Use& use, Context& context);
void Run(const ShowTables& show, Context& context);
void Run(const GetListing& listing, Context& context);

void Run(const CreateTable& create, Context& context);
void Run(const AlterTable& alter, Context& context);
void Run(const DropTable& drop, Context& context);
void Run(const RenameTable& rename, Context& context);
void Run(const ExistsTable& exists, Context& context);
void Run(const ShowCreateTable& show, Context& context);
void Run(const DescribeTable& describe, Context& context);
void Run(const RebuildIndices& rebuild, Context& context);
void Run(const Compact& compact, Context& context);

void Run(const Insert& insert, Context& context);
void Run(const Delete& removal, Context& context);
void Run(const Load& load, Context& context);
void Run(const Select& select, Context& context);

}  // namespace colonnade::hql
