#pragma once

// Reads the parts of a request that the protocols share. A bad one throws BadArgument.

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cells/newest.h"
#include "colonnade/read.h"

namespace colonnade::hbase {

using Attributes = std::map<std::string, std::string>;

void CheckKey(std::string_view key);
uint32_t VersionCount(int64_t versions);

// `family:qualifier`, and not a bare family.
ColumnName RequireColumn(const std::string& text);
// Deletes a column or a family, up to and including `timestamp`.
CellMutation DeletionOf(std::string_view text, int64_t timestamp);

// As in HBase, a family replaces its columns that came before, and a column its family.
std::vector<ColumnSelector> LaterWins(std::vector<ColumnSelector> columns);
// The same, from their names.
std::vector<ColumnSelector> ParseColumns(std::span<const std::string> texts);

// The TTL that a write's attributes give its cells, or 0.
int64_t TtlMillisOf(const Attributes& attributes);

}  // namespace colonnade::hbase
