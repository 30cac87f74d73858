#pragma once

#include <vector>

#include "remote/wire/operations.h"
#include "service/activity.h"
#include "sql/statements/write/row_feed.h"

namespace colonnade::remote {

// The rows of an ingest, which the client is asked for a page at a time.
class DistantRows final : public RowFeed {
 public:
  // The arguments must outlive this.
  DistantRows(Channel& channel, Activity::Statement& statement, const std::vector<Field>& columns)
      : channel_(channel), statement_(statement), columns_(columns) {}

  const std::vector<Field>& columns() const override { return columns_; }
  std::optional<Piece> Next() override;

 private:
  Channel& channel_;
  Activity::Statement& statement_;
  const std::vector<Field>& columns_;
  RowPage page_{.sequel = {.more = true}};
  size_t taken_ = 0;
};

}  // namespace colonnade::remote
