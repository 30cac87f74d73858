#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "cells/newest.h"
#include "cells/read.h"
#include "cells/table_state.h"

namespace colonnade {

// WideTable's reads, which it documents.

std::unique_ptr<CellCursor> ReadCells(const TableState& table, std::string_view key,
                                      const ReadOptions& options,
                                      std::shared_ptr<const Snapshot> snapshot);
std::unique_ptr<CellCursor> ReadCells(const TableState& table, const KeyRange& range,
                                      Direction direction, const ReadOptions& options,
                                      std::shared_ptr<const Snapshot> snapshot);

std::unique_ptr<NewestCursor> ReadNewest(const TableState& table,
                                         std::span<const ColumnName> columns, const KeyRange& range,
                                         std::shared_ptr<const Snapshot> snapshot);
std::unique_ptr<NewestCursor> ReadNewest(const TableState& table,
                                         std::span<const ColumnName> columns,
                                         std::span<const std::string_view> keys,
                                         std::shared_ptr<const Snapshot> snapshot);

}  // namespace colonnade
