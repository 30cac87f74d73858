#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "cells/newest.h"
#include "cells/read.h"
#include "cells/table_state.h"
#include "colonnade/table.h"

namespace colonnade {

// WideTable's reads, which it documents.

std::unique_ptr<CellCursor> ReadCells(const TableStates& states, std::string_view key,
                                      const ReadOptions& options,
                                      std::shared_ptr<const Snapshot> snapshot);
std::unique_ptr<CellCursor> ReadCells(const TableStates& states,
                                      std::span<const std::string_view> keys,
                                      const ReadOptions& options,
                                      std::shared_ptr<const Snapshot> snapshot);
std::unique_ptr<CellCursor> ReadCells(const TableStates& states, const KeyRange& range,
                                      Direction direction, const ReadOptions& options,
                                      std::shared_ptr<const Snapshot> snapshot, RowGate gate = {});

std::optional<Row> TryReadWholeRow(const TableStates& states, std::string_view key,
                                   const ReadOptions& options);

std::unique_ptr<NewestCursor> ReadNewest(const TableStates& states,
                                         std::span<const ColumnName> columns, const KeyRange& range,
                                         std::shared_ptr<const Snapshot> snapshot,
                                         std::optional<int64_t> as_of);
std::unique_ptr<NewestCursor> ReadNewest(const TableStates& states,
                                         std::span<const ColumnName> columns,
                                         std::span<const std::string_view> keys,
                                         std::shared_ptr<const Snapshot> snapshot);

}  // namespace colonnade
