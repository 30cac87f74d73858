#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "base/coding.h"
#include "cells/cursors.h"
#include "cells/history.h"
#include "cells/retention.h"
#include "cells/row_reader.h"

namespace colonnade {
namespace {

class NewestScanner final : public NewestCursor {
 public:
  NewestScanner(const TableStates& states, std::span<const ColumnName> columns,
                std::shared_ptr<const Snapshot> snapshot, std::optional<int64_t> as_of)
      : rows_(states, std::move(snapshot), as_of),
        judge_(rows_.now()),
        values_(columns.size()),
        copies_(columns.size()),
        slots_(rows_.dictionary().columns.size(), kUnwanted) {
    if (as_of) RequireHistory(rows_.table(), columns, *as_of, rows_.snapshot().now());
    row_.values = values_;
    for (uint32_t slot = 0; slot < columns.size(); ++slot) {
      const uint32_t family = FindFamily(rows_.table().schema, columns[slot].family);
      if (family != 0) Want(slot, family, columns[slot]);
    }
  }

  RowSource& rows() { return rows_; }

  const Row* Next() override {
    while (rows_.NextRow()) {
      std::ranges::fill(values_, std::string_view());
      row_.timestamp = std::numeric_limits<int64_t>::min();
      row_.expires_at = kNever;
      bool found = false;
      for (size_t group = 0; group < groups_.size(); ++group) {
        const std::string_view head = rows_.head(group);
        const bool plain = groups_[group].timeless && LayoutOf(head) == Layout::kPlain;
        found |= plain ? ReadPlain(head) : Search(group);
      }
      if (!found) continue;
      for (const auto& [slot, original] : repeats_) values_[slot] = values_[original];
      row_.key = rows_.key();
      return &row_;
    }
    return nullptr;
  }

 private:
  static constexpr uint32_t kUnwanted = std::numeric_limits<uint32_t>::max();

  struct Column {
    uint32_t slot;
    uint32_t family;
    std::string qualifier;
    bool is_prefix;
  };

  struct Group {
    std::vector<Column> columns;
    // Whether a column's first entry in a plain run is always visible, with its own timestamp.
    bool timeless = true;
  };

  void Want(uint32_t slot, uint32_t family, const ColumnName& name) {
    const uint32_t id =
        name.is_prefix ? kUnlisted : rows_.dictionary().Find(family, name.qualifier);
    if (id != kUnlisted && slots_[id] != kUnwanted) {
      repeats_.emplace_back(slot, slots_[id]);
      return;
    }
    if (id != kUnlisted) slots_[id] = slot;
    const size_t index = rows_.Include(family);
    groups_.resize(rows_.groups());
    groups_[index].columns.push_back({slot, family, name.qualifier, name.is_prefix});
    groups_[index].timeless &= !name.is_prefix && rows_.table().families[family].timeless();
  }

  // The common case, in one pass over the bytes. Both return whether they found any cell.
  bool ReadPlain(std::string_view run) {
    const std::span<const uint32_t> slots = slots_;
    std::string_view* const values = values_.data();
    int64_t timestamp = row_.timestamp;
    bool found = false;
    for (RunParser parser(run); !parser.done();) {
      const uint64_t column = parser.Column();
      const std::string_view value = parser.Value();
      if (column >= slots.size()) FailUnknownColumn();
      const uint32_t slot = slots[column];
      if (slot == kUnwanted || values[slot].data() != nullptr) continue;
      values[slot] = value;
      timestamp = std::max(timestamp, parser.time());
      found = true;
    }
    row_.timestamp = timestamp;
    return found;
  }

  bool Search(size_t group) {
    RowReader& reader = rows_.reader(group);
    bool found = false;
    for (const Column& column : groups_[group].columns) {
      found |= column.is_prefix ? Gather(reader, column) : Search(reader, column);
    }
    return found;
  }

  bool Search(RowReader& reader, const Column& column) {
    const Entry* entry = FindVisible(reader, column.family, column.qualifier);
    if (entry == nullptr) return false;
    // The next search may unload this chunk.
    values_[column.slot] =
        reader.chunked() ? copies_[column.slot].assign(entry->value) : entry->value;
    return true;
  }

  bool Gather(RowReader& reader, const Column& prefix) {
    std::string& cells = copies_[prefix.slot];
    cells.clear();
    std::string qualifier;
    for (const Entry* next = reader.Seek(Entry::FirstVersion(prefix.family, prefix.qualifier));
         next != nullptr && next->family == prefix.family &&
         next->qualifier.starts_with(prefix.qualifier);
         next = reader.Seek(Entry::AfterColumn(prefix.family, qualifier))) {
      qualifier = next->qualifier;
      if (const Entry* entry = FindVisible(reader, prefix.family, qualifier)) {
        AppendSized(cells, qualifier);
        AppendSized(cells, entry->value);
      }
    }
    if (!cells.empty()) values_[prefix.slot] = cells;
    return !cells.empty();
  }

  // A column's first visible version, if any, whose times it adds to the row's.
  const Entry* FindVisible(RowReader& reader, uint32_t family_id, std::string_view qualifier) {
    const Family& family = rows_.table().families[family_id];
    const Entry from = Entry::FirstVersion(family_id, qualifier);
    judge_.Restart();
    for (const Entry* entry = reader.Seek(from); entry && CompareColumns(*entry, from) == 0;
         entry = reader.Next()) {
      const ExpiryJudge::Verdict verdict = judge_.Judge(*entry, family);
      if (judge_.RestAreDead(*entry, family) && verdict.expired) break;
      if (verdict.expired || entry->is_deleted()) continue;
      row_.timestamp = std::max(row_.timestamp, family.Flip(entry->time));
      row_.expires_at = std::min(row_.expires_at, verdict.expires_at);
      return entry;
    }
    return nullptr;
  }

  RowSource rows_;
  ExpiryJudge judge_;
  std::vector<std::string_view> values_;  // By slot: the caller's order of columns.
  std::vector<std::string> copies_;       // By slot.
  std::vector<uint32_t> slots_;           // By column id.
  std::vector<std::pair<uint32_t, uint32_t>> repeats_;
  std::vector<Group> groups_;
  Row row_;
};

}  // namespace

std::unique_ptr<NewestCursor> ReadNewest(const TableStates& states,
                                         std::span<const ColumnName> columns, const KeyRange& range,
                                         std::shared_ptr<const Snapshot> snapshot,
                                         std::optional<int64_t> as_of) {
  auto scanner = std::make_unique<NewestScanner>(states, columns, std::move(snapshot), as_of);
  scanner->rows().Start(range, {.one_pass = true});
  return scanner;
}

std::unique_ptr<NewestCursor> ReadNewest(const TableStates& states,
                                         std::span<const ColumnName> columns,
                                         std::span<const std::string_view> keys,
                                         std::shared_ptr<const Snapshot> snapshot) {
  auto scanner =
      std::make_unique<NewestScanner>(states, columns, std::move(snapshot), std::nullopt);
  scanner->rows().Start(keys);
  return scanner;
}

}  // namespace colonnade
