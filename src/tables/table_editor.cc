#include "tables/table_editor.h"

#include <algorithm>
#include <deque>
#include <filesystem>
#include <utility>

#include "tables/managed/indexed_columns.h"
#include "tables/managed/managed_changer.h"
#include "tables/managed/managed_draft.h"
#include "tables/managed/managed_writer.h"
#include "tables/partition_name.h"
#include "tables/warehouse_state.h"
#include "tables/wide/mapping.h"
#include "tables/wide/wide_changer.h"

namespace colonnade {
namespace {

bool SameColumns(std::span<const SqlColumn> a, std::span<const SqlColumn> b) {
  return std::ranges::equal(a, b, [](const SqlColumn& x, const SqlColumn& y) {
    return x.name == y.name && x.type == y.type;
  });
}

std::span<const SqlColumn> PartitionColumnsOf(const SqlTable& table) {
  return std::span(table.columns).last(table.partition_columns);
}

bool MapAlike(const SqlTable& a, const SqlTable& b) {
  return !a.mapping || (SameMapping(a, b) && a.mapping->wide_table == b.mapping->wide_table);
}

// Names the partition's folder outright, where that followed from its values.
std::string PinFolder(const SqlTable& table, const PartitionValues& values,
                      const std::string& location) {
  return !table.location.empty() && location.empty() ? PartitionName(table, values) : location;
}

// Returns its location.
std::string Unlist(PartitionList& partitions, const PartitionValues& values,
                   const SqlTable& table) {
  auto taken = partitions.extract(values);
  if (!taken) {
    Fail(ErrorCode::kNotFound, "Table `{}` has no partition {}", table.name.name,
         PartitionName(table, values));
  }
  return std::move(taken.mapped());
}

void List(PartitionList& partitions, const PartitionValues& values, const std::string& location,
          const SqlTable& table) {
  RequirePartitionValues(values);
  if (!partitions.try_emplace(values, location).second) {
    Fail(ErrorCode::kAlreadyExists, "Table `{}` would have the partition {} twice", table.name.name,
         PartitionName(table, values));
  }
}

void CarryPartitions(ManagedDraft& draft, const SqlTable& before, const TableChange& change) {
  const bool moves = before.location != change.after.location;
  if (before.partition_columns == 0 ||
      (!moves && SameColumns(PartitionColumnsOf(before), PartitionColumnsOf(change.after)))) {
    return;
  }
  PartitionList& partitions = draft.EditPartitions();
  for (const auto& [values, old_location] : std::exchange(partitions, {})) {
    std::string location = PinFolder(before, values, old_location);
    if (moves) location = std::filesystem::path(before.location) / location;
    List(partitions, change.convert_partition ? change.convert_partition(values) : values, location,
         change.after);
  }
  if (change.convert_partition) draft.Repartition(change.after, change.convert_partition);
}

}  // namespace

void TableEditor::Alter(const std::shared_ptr<const SqlTable>& table, TableChange change) {
  if (change.convert || !SameColumns(table->columns, change.after.columns) ||
      table->constraints != change.after.constraints || !MapAlike(*table, change.after) ||
      table->location != change.after.location) {
    ++change.after.revision;
  }
  const auto after = std::make_shared<const SqlTable>(change.after);
  IndexedColumns(*after);  // Refuses those that it cannot have.
  if (table->mapping) {
    Replace(table, after, nullptr);
    return;
  }
  ManagedDraft draft(state_.Managed(*table), *table, cancel_);
  CarryPartitions(draft, *table, change);
  if (table->view && table->partition_columns != after->partition_columns)
    draft.EditPartitions().clear();
  draft.Redefine(after, change.convert);
  Replace(table, after, [&](WriteBatch batch) { draft.Commit(std::move(batch)); });
}

void TableEditor::Replace(const std::shared_ptr<const SqlTable>& table,
                          const std::shared_ptr<const SqlTable>& after,
                          const std::function<void(WriteBatch)>& write) {
  const WarehouseState::ChangeTurn turn(state_);
  if (state_.catalog.RequireCurrent(*table) != table) {
    Fail(ErrorCode::kConflict, "Another ALTER of `{}` came first. Run this one again.",
         table->name.name);
  }
  if (!MapAlike(*table, *after)) {
    const TableSchema& schema = state_.catalog.RequireWideTable(after->mapping->wide_table);
    for (const FamilySchema& family : SchemaFor(*after->mapping).families) {
      RequireFamily(schema, family.name);
    }
  }
  state_.Change([&](CatalogChange& change) { change.ReplaceSqlTable(*table, after); }, write);
}

void TableEditor::RenamePartition(const SqlTable& table, const std::vector<Value>& from,
                                  const std::vector<Value>& to) {
  ManagedDraft draft(state_.Managed(table), table, cancel_);
  const WrittenRows rows = draft.Take({from}, [&](const PartitionValues&) { return to; });
  PartitionList& partitions = draft.EditPartitions();
  List(partitions, to, PinFolder(table, from, Unlist(partitions, from, table)), table);
  draft.Add(rows);
  draft.Commit();
}

void TableEditor::MovePartitions(const SqlTable& from, const SqlTable& to,
                                 std::span<const std::vector<Value>> partitions) {
  const auto [lower, higher] = from.id < to.id ? std::pair(&from, &to) : std::pair(&to, &from);
  ManagedDraft first(state_.Managed(*lower), *lower, cancel_);
  ManagedDraft second(state_.Managed(*higher), *higher, cancel_);
  ManagedDraft& source = lower == &from ? first : second;
  ManagedDraft& target = lower == &from ? second : first;
  const WrittenRows rows = source.Take({partitions.begin(), partitions.end()}, std::identity());
  for (const PartitionValues& values : partitions) {
    List(target.EditPartitions(), values, Unlist(source.EditPartitions(), values, from), to);
  }
  target.Add(rows);
  ManagedDraft::CommitAll(std::vector{&first, &second});
}

RowTarget TableEditor::Target(const SqlTable& table) {
  const auto copy = std::make_shared<SqlTable>(table);
  copy->shows_row_ids = true;
  copy->partition_columns = 0;
  size_t place_column = table.columns.size();
  if (table.mapping) {
    // The mirror keeps the key's bytes after the table's columns, unless one of those is the key.
    place_column = state_.MirrorOf(table)->layout().key_column();
    if (place_column == table.columns.size()) copy->columns.push_back({"#key", TypeId::kString});
  }
  copy->columns.push_back({"#row", TypeId::kBigInt});
  return {copy, place_column};
}

std::unique_ptr<RowChanger> TableEditor::ChangeRows(const SqlTable& table) {
  return table.mapping ? NewWideChanger(state_, table, cancel_)
                       : NewManagedChanger(state_, table, cancel_);
}

std::unique_ptr<TableWriter> JointInsert::NewWriter(const std::shared_ptr<const SqlTable>& table,
                                                    const InsertOptions& options) {
  Pending& pending = pending_.try_emplace(table->id, Pending{table}).first->second;
  RequireSameRevision(*pending.table, *table);
  return NewManagedWriter(*table, options, state_.tables.folder(), state_.resources, cancel_,
                          [&pending, overwrite = options.overwrite](const WrittenRows& written) {
                            if (overwrite) {
                              pending.overwritten.insert(written.partitions.begin(),
                                                         written.partitions.end());
                            }
                            pending.written.push_back(written);
                          });
}

void JointInsert::Commit() {
  if (pending_.empty()) return;
  std::deque<ManagedDraft> drafts;
  std::vector<ManagedDraft*> all;
  for (const auto& [id, pending] : pending_) {
    ManagedDraft& draft =
        drafts.emplace_back(state_.Managed(*pending.table), *pending.table, cancel_);
    draft.Clear(pending.overwritten);
    for (const WrittenRows& rows : pending.written) draft.Add(rows);
    all.push_back(&draft);
  }
  ManagedDraft::CommitAll(all);
}

}  // namespace colonnade
