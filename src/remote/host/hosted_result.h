#pragma once

#include <optional>

#include "remote/wire/operations.h"
#include "sql/statements/result.h"

namespace colonnade::remote {

// Cuts a result's rows into pages that fit a frame.
class HostedResult {
 public:
  HostedResult(const Channel& channel, Result result)
      : channel_(channel), result_(std::move(result)) {}

  RowPage NextPage();

 private:
  std::optional<Batch> NextPiece(size_t usual_bytes);

  const Channel& channel_;
  Result result_;
  std::optional<Batch> rest_;  // Of a batch that was too large for a page.
};

}  // namespace colonnade::remote
