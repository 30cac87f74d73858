#pragma once

// Column tests pick rows if indexes can answer them all, and otherwise cells.

#include <memory>
#include <set>
#include <string>

#include "cells/wide_table.h"
#include "filters/filter.h"
#include "hql/parse/statement.h"

namespace colonnade::hql {

ByteTest TestOf(const TextMatch& match);

// Whether all test values of families with INDEX, or all are EXISTS on families with QUALIFIER
// INDEX. Throws kNotFound for an unknown family.
bool PicksRows(const ColumnTest& test, const TableSchema& schema);

// The rows in `range` that pass, by cells within the time range of `times`. Requires PicksRows.
std::unique_ptr<KeyCursor> PickRows(const ColumnTest& test, const WideTable& table,
                                    const KeyRange& range, const ReadOptions& times,
                                    const std::shared_ptr<const Snapshot>& snapshot);

// Keeps the cells that pass a test. For AND, their row must pass every operand.
Filter PickCells(const ColumnTest& test);

std::set<std::string> TestedFamilies(const ColumnTest& test);

}  // namespace colonnade::hql
