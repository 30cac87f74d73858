#include <vector>

#include "api/instance.h"
#include "cells/wide_table.h"
#include "colonnade/database.h"
#include "engine.h"

namespace colonnade::bench {
namespace {

// The store gets a fifth of the memory setting.
constexpr size_t kMemoryPerStoreByte = 5;

// All that is timed goes through the public API.
class ColonnadeEngine final : public Engine {
 public:
  explicit ColonnadeEngine(const EngineOptions& options) {
    const DatabaseOptions settings = {options.threads, options.store_bytes * kMemoryPerStoreByte};
    if (options.compact) {
      Instance(options.folder, settings).warehouse().FindWideTable({"default", "t"})->Compact();
    }
    const std::shared_ptr<Database> database = Database::Open(options.folder, settings);
    table_ = database->HasTable("t") ? database->OpenTable("t")
                                     : database->CreateTable("t", {.families = {{"f"}}});
  }

  void Put(std::span<const RowText> rows, Durability durability) override {
    batch_.resize(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) {
      batch_[i].key = rows[i].key;
      batch_[i].cells.resize(rows[i].cells.size(), blank_);
      for (auto cell = batch_[i].cells.begin(); const auto& [qualifier, value] : rows[i].cells) {
        cell->qualifier = qualifier;
        cell++->value = value;
      }
    }
    table_->Batch(batch_, durability);
  }

  void Update(std::span<const RowText> rows, Durability durability) override {
    Put(rows, durability);
  }

  void Get(std::string_view key, Digest& digest) override {
    const Row row = table_->Get(key);
    for (const Cell& cell : row.cells) digest.Add(cell.row, cell.qualifier, cell.value);
  }

  void Scan(std::string_view first, size_t rows, Digest& digest) override {
    for (const Cell& cell : table_->Scan({.rows = {std::string(first)}})) {
      if (cell.starts_row && rows-- == 0) break;
      digest.Add(cell.row, cell.qualifier, cell.value);
    }
  }

 private:
  const CellMutation blank_ = {.family = "f"};
  std::shared_ptr<Table> table_;
  std::vector<RowMutation> batch_;  // Reused, as the peers reuse their buffers.
};

}  // namespace

std::unique_ptr<Engine> OpenColonnade(const EngineOptions& options) {
  return std::make_unique<ColonnadeEngine>(options);
}

}  // namespace colonnade::bench
