#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include "base/cancel.h"
#include "cells/wide_table.h"
#include "filters/filtered_read.h"
#include "hql/parse/statement.h"
#include "hql/statements/cell_span.h"

namespace colonnade::hql {

// A SELECT in the terms of the filters, at one snapshot.
class Query {
 public:
  // The arguments must outlive the query, and the query its cursors.
  Query(const Select& select, const WideTable& table, const CancelToken& cancel);

  // The result is each pass in turn. Limits and offsets apply to one pass.
  size_t passes() const { return picks_rows_ && !spans_.empty() ? 1 : spans_.size(); }
  std::unique_ptr<CellCursor> Pass(size_t index) const;

 private:
  void ChooseColumns();
  std::unique_ptr<CellCursor> ReadSpan(const CellSpan& span) const;
  std::unique_ptr<CellCursor> ReadPickedRows() const;
  std::unique_ptr<CellCursor> ReadRow(std::string_view row, Filter part) const;

  const Select& select_;
  const WideTable& table_;
  const std::shared_ptr<const Snapshot> snapshot_;
  const TableSchema& schema_;
  const bool picks_rows_;
  std::vector<CellSpan> spans_;
  FilteredRead read_;
};

}  // namespace colonnade::hql
