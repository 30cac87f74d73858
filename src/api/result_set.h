#pragma once

#include <memory>

#include "colonnade/session.h"
#include "sql/statements/result.h"

namespace colonnade {

// Shows batches of vectors through the public interface. `owner` is kept while rows can be read.
std::unique_ptr<ResultSet> MakeResultSet(Result result, std::shared_ptr<const void> owner);

}  // namespace colonnade
