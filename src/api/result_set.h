#pragma once

#include <memory>

#include "colonnade/session.h"
#include "sql/statements/result.h"

namespace colonnade {

// Shows batches of vectors through the public interface. `owner` is kept while rows can be read.
std::unique_ptr<ResultSet> MakeResultSet(Result result, std::shared_ptr<const void> owner);

// The reverse, for one that MakeResultSet made. The rows are those that have not been read, and
// keep their owner.
Result TakeResult(std::unique_ptr<ResultSet> result);

StatementDescription MakeDescription(StatementShape shape);

}  // namespace colonnade
