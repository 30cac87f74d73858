#pragma once

#include "cells/schema.h"
#include "colonnade/database.h"

namespace colonnade {

TableOptions OptionsOf(const TableSchema& schema);

// Makes `schema` say what `options` do. Settings that the options cannot express stay as they are.
void ApplyOptions(const TableOptions& options, TableSchema& schema);

}  // namespace colonnade
