#include "upserts.h"

#include <algorithm>
#include <chrono>
#include <fstream>
#include <thread>
#include <vector>

#include "absl/strings/str_split.h"
#include "base/error.h"
#include "base/file.h"
#include "cells/wide_table.h"

namespace colonnade {
namespace {

RowMutation ToMutation(std::string_view line, char separator,
                       const std::vector<ColumnMapping>& columns) {
  const std::vector<std::string_view> fields = absl::StrSplit(line, separator);
  if (fields.size() != columns.size()) {
    Fail(ErrorCode::kInvalid, "Expected {} fields in: {}", columns.size(), line);
  }
  RowMutation row;
  row.cells.reserve(columns.size());
  for (size_t i = 0; i < columns.size(); ++i) {
    const ColumnName& cell = columns[i].cell;
    if (columns[i].kind == ColumnMapping::Kind::kKey) {
      row.key = fields[i];
    } else if (fields[i].empty()) {
      row.Delete(Op::kDeleteColumn, cell.family, cell.qualifier);
    } else {
      row.Put(cell.family, cell.qualifier, std::string(fields[i]));
    }
  }
  return row;
}

}  // namespace

void WriteUpserts(Warehouse& warehouse, const Upserts& upserts) {
  const auto table = warehouse.FindTable({std::string(kDefaultDatabase), upserts.table});
  if (!table || !table->mapping ||
      std::ranges::any_of(table->mapping->columns, &ColumnMapping::binary)) {
    Fail(ErrorCode::kInvalid, "{} is not a table that is mapped as text", upserts.table);
  }
  const std::shared_ptr<WideTable> wide = warehouse.FindWideTable(table->mapping->wide_table);
  std::ifstream file(upserts.file);
  std::string line;
  if (!std::getline(file, line)) FailWithErrno("read", upserts.file);

  const auto start = std::chrono::steady_clock::now();
  std::vector<RowMutation> batch;
  for (size_t written = 0;; written += batch.size()) {
    batch.clear();
    while (batch.size() < upserts.batch_rows && std::getline(file, line)) {
      batch.push_back(ToMutation(line, upserts.separator.at(0), table->mapping->columns));
    }
    if (batch.empty()) return;
    if (upserts.rows_per_second > 0) {
      // The schedule is fixed, so a writer that was held up hurries until it is on time again.
      const double due_seconds = static_cast<double>(written) / upserts.rows_per_second;
      std::this_thread::sleep_until(start + std::chrono::duration<double>(due_seconds));
    }
    wide->Apply(batch, Durability::kSynced);
  }
}

}  // namespace colonnade
