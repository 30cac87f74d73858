#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "cells/cursors.h"
#include "cells/deferred_puts.h"
#include "cells/row_format.h"

namespace colonnade {
namespace {

// What a row's views point into.
struct RowBytes {
  std::string key;
  std::string head;
  std::shared_ptr<const Dictionary> dictionary;
};

// Each cell is compared with each of them.
constexpr size_t kMaxSelectors = 16;

bool Selects(const ReadOptions& options, std::string_view family, std::string_view qualifier) {
  return options.columns.empty() ||
         std::ranges::any_of(options.columns, [&](const ColumnSelector& column) {
           return column.family == family && (!column.qualifier || *column.qualifier == qualifier);
         });
}

bool AsksForNewestCells(const ReadOptions& options) {
  static const ReadOptions kUsual;
  return options.columns.size() <= kMaxSelectors && options.versions == 1 && !options.raw &&
         options.min_time == kUsual.min_time && options.max_time == kUsual.max_time;
}

// Whether a plain head is a whole row, in order, with nothing that needs judging.
bool HeadsAreRows(const TableState& table) {
  const auto is_simple = [](const Family& family) { return family.timeless() && !family.dropped; };
  return table.schema.enabled && table.schema.groups.size() == 1 &&
         std::ranges::all_of(table.families, is_simple);
}

}  // namespace

std::optional<Row> TryReadWholeRow(const TableStates& states, std::string_view key,
                                   const ReadOptions& options) {
  const TableState& table = states.Current();
  if (!AsksForNewestCells(options) || !HeadsAreRows(table)) return std::nullopt;
  for (const ColumnSelector& column : options.columns) RequireFamily(table.schema, column.family);
  std::optional<std::string> head = table.store.Get(table.schema.groups[0].head_space, key);
  states.Refresh();
  if (&states.Current() != &table) return std::nullopt;
  if (!head) return Row();
  std::shared_ptr<const Dictionary> current = table.dictionary->Current();
  if (AmendedValue::IsMarked(*head)) [[unlikely]] {
    head = ApplyDeferredPuts(table, *current, *head);
  }
  if (LayoutOf(*head) != Layout::kPlain) return std::nullopt;

  auto bytes =
      std::make_shared<const RowBytes>(std::string(key), *std::move(head), std::move(current));
  const Dictionary& dictionary = *bytes->dictionary;
  constexpr size_t kMaxReserved = 32;
  Row row;
  row.cells.reserve(std::min(dictionary.columns.size(), kMaxReserved));
  for (PlainRun run(bytes->head, dictionary); run.Next();) {
    if (!run.starts_column()) continue;
    const auto& [family, qualifier] = run.column();
    if (!Selects(options, dictionary.family_names[family - 1], qualifier)) continue;
    row.cells.push_back({bytes->key, dictionary.family_names[family - 1], qualifier, run.value(),
                         run.time(), Op::kPut, row.cells.empty(), family, run.written_at()});
  }
  if (row.cells.empty()) return row;
  if (options.families_by_name && row.cells.front().family_id != row.cells.back().family_id &&
      !std::ranges::is_sorted(row.cells, {}, &Cell::family)) {
    row.cells.front().starts_row = false;
    std::ranges::stable_sort(row.cells, {}, &Cell::family);
    row.cells.front().starts_row = true;
  }
  row.storage = std::move(bytes);
  return row;
}

}  // namespace colonnade
