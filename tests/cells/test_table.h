#pragma once

#include <fmt/format.h>

#include <functional>
#include <memory>
#include <ostream>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "cells/wide_table.h"
#include "support/cell_model.h"
#include "support/test_store.h"

namespace colonnade {

inline void PrintTo(const ModelCell& cell, std::ostream* out) {
  *out << fmt::format("{:?} {}:{:?} @{} = {:?}", cell.row, cell.family,
                      cell.qualifier.substr(0, 20), cell.timestamp, cell.value.substr(0, 20));
}

struct TestTable : TestStore {
  explicit TestTable(TableSchema table_schema, size_t memory_bytes = size_t{64} << 20)
      : TestStore(memory_bytes), schema(std::move(table_schema)) {
    CreateSpaces(*store, schema);
    table = std::make_unique<WideTable>(*store, resources, schema);
  }

  void Restart() {
    table.reset();
    Reopen();
    table = std::make_unique<WideTable>(*store, resources, schema);
  }

  void Alter(const std::function<void(TableSchema&)>& edit) {
    TableSchema wanted = schema;
    edit(wanted);
    table->Alter(wanted, [](const TableSchema&, WriteBatch&) {}, CancelToken());
    schema = table->schema();
  }

  void Apply(const RowMutation& row) const { table->Apply({&row, 1}, Durability::kRelaxed); }

  TableSchema schema;
  std::unique_ptr<WideTable> table;
};

inline ModelCell Copy(const Cell& cell) {
  return {std::string(cell.row), std::string(cell.family), std::string(cell.qualifier),
          cell.timestamp, std::string(cell.value)};
}

// Leaves out delete markers.
inline std::vector<ModelCell> Drain(const std::unique_ptr<CellCursor>& cursor) {
  std::vector<ModelCell> cells;
  while (const Cell* cell = cursor->Next()) {
    if (cell->op == Op::kPut) cells.push_back(Copy(*cell));
  }
  return cells;
}

inline std::vector<std::string> Values(const std::unique_ptr<CellCursor>& cursor) {
  std::vector<std::string> values;
  for (const ModelCell& cell : Drain(cursor)) values.push_back(cell.value);
  return values;
}

inline std::vector<std::string> Drain(const std::unique_ptr<KeyCursor>& cursor) {
  std::vector<std::string> keys;
  while (const auto key = cursor->Next()) keys.emplace_back(*key);
  return keys;
}

inline std::set<std::string> Drain(const std::unique_ptr<ChangeCursor>& cursor) {
  std::set<std::string> keys;
  while (const auto key = cursor->Next()) keys.emplace(*key);
  return keys;
}

}  // namespace colonnade
