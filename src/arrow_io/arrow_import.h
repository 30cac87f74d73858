#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "colonnade/session.h"
#include "sql/statements/write/row_feed.h"

namespace colonnade {

// Is given each call that may wait for the producer of a stream, and makes it.
using AroundWait = std::function<void(const std::function<void()>&)>;

// Takes over `stream`, on failure too. Throws kUnsupported for a type that SQL lacks. Decoding a
// value that its SQL type cannot hold throws kInvalid.
std::unique_ptr<RowFeed> ImportArrowStream(ArrowArrayStream& stream, AroundWait around_wait = {});

// Each row of `feed`, as the values of a statement's question marks. Throws kLimit past
// `max_bytes`.
std::vector<std::vector<Parameter>> ReadParameterRows(RowFeed& feed, size_t max_bytes);

}  // namespace colonnade
