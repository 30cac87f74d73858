#include "cells/index.h"

#include <optional>
#include <utility>

#include "cells/cursors.h"
#include "cells/record_sorter.h"

namespace colonnade {
namespace {

using Index = IndexLookup::Index;

constexpr size_t kMaxTextBytes = 128;

bool Has(const Family& family, Index index) {
  return index == Index::kValue ? family.value_index : family.qualifier_index;
}

template <typename Version>
std::string_view TextOf(const Version& version, Index index) {
  return index == Index::kValue ? version.value : version.qualifier;
}

bool IsWhole(std::string_view text) { return text.size() < kMaxTextBytes; }

void StartKey(std::string& key, uint32_t family, Index index, std::string_view text) {
  key = {static_cast<char>(family), static_cast<char>(index)};
  AppendEscaped(key, text.substr(0, kMaxTextBytes));
}

// The keys that start with `prefix`, whose second byte is never 0xff.
KeyRange RangeFrom(std::string prefix) {
  std::string end = prefix;
  while (end.back() == '\xff') end.pop_back();
  end.back() = static_cast<char>(static_cast<uint8_t>(end.back()) + 1);
  return {std::move(prefix), std::move(end)};
}

bool Satisfies(const Cell& cell, const IndexLookup& lookup) {
  const std::string_view text = TextOf(cell, lookup.index);
  return (lookup.exact ? text == lookup.prefix : text.starts_with(lookup.prefix)) &&
         (!lookup.matches || lookup.matches(cell));
}

class IndexedRows final : public KeyCursor {
 public:
  IndexedRows(const TableStates& states, std::shared_ptr<const Snapshot> snapshot)
      : states_(states),
        snapshot_(std::move(snapshot)),
        table_(states.At(*snapshot_)),
        sorter_(table_.resources) {
    table_.RequireEnabled();
  }

  void Collect(const IndexLookup& lookup, const KeyRange& range) {
    const uint32_t id = RequireFamily(table_.schema, lookup.family);
    const Family& family = table_.families[id];
    const bool by_value = lookup.index == Index::kValue;
    if (!Has(family, lookup.index)) {
      Fail(ErrorCode::kInvalid, "Column family '{}' has no {} index", family.name,
           by_value ? "value" : "qualifier");
    }
    std::string prefix;
    StartKey(prefix, id, lookup.index, lookup.prefix);
    if (!lookup.exact) prefix.resize(prefix.size() - kEscapedEnd.size());
    // Which versions outlive their TTL depends on the others in their column.
    const bool entry_decides =
        (family.min_versions == 0 || family.ttl_seconds == 0) && (by_value || !lookup.matches);
    const int64_t now = table_.ExpiryTime(snapshot_->now());

    std::string text;
    Cell cell = {.family = family.name, .family_id = id};
    const auto entries =
        table_.store.Scan(table_.schema.index_space, RangeFrom(prefix), snapshot_.get());
    while (const KeyValue* entry = entries->Next()) {
      ByteReader key(entry->key.substr(2));
      ReadEscaped(key, text);
      cell.row = key.Sized();
      if (cell.row < range.begin || (!range.end.empty() && cell.row >= range.end)) continue;
      if (IsIndexEntryExpired(table_, entry->value, now)) continue;
      cell.timestamp = family.Flip(key.Raw<int64_t>());
      cell.qualifier = !by_value && IsWhole(text) ? text : key.rest();
      cell.value = by_value ? text : std::string_view();
      if (entry_decides && IsWhole(text) ? Satisfies(cell, lookup)
                                         : RowSatisfies(cell, text, lookup)) {
        sorter_.Add(1, [&](size_t) { return SortRecord{.key = cell.row}; });
      }
    }
  }

  void Sort() {
    few_ = sorter_.TakeIfFew();
    if (few_) {
      unread_ = *few_;
    } else {
      sorter_.Partition();
      merger_.emplace(sorter_, KeyRange());
    }
  }

  std::optional<std::string_view> Next() override {
    while (true) {
      if (unread_.empty() && merger_) unread_ = merger_->NextBatch();
      if (unread_.empty()) return std::nullopt;
      const std::string_view key = unread_.front().key;
      unread_ = unread_.subspan(1);
      if (std::exchange(last_, key) != key) return key;
    }
  }

 private:
  bool RowSatisfies(const Cell& listed, std::string_view text, const IndexLookup& lookup) const {
    const ReadOptions version = {.columns = {{lookup.family, std::string(listed.qualifier)}},
                                 .min_time = listed.timestamp,
                                 .max_time = listed.timestamp + 1};
    const auto cells = ReadCells(states_, listed.row, version, snapshot_);
    const Cell* cell = cells->Next();
    // The entry may have outlived its version, and another may have taken that timestamp.
    return cell != nullptr && TextOf(*cell, lookup.index).substr(0, kMaxTextBytes) == text &&
           Satisfies(*cell, lookup);
  }

  const TableStates& states_;
  const std::shared_ptr<const Snapshot> snapshot_;
  const TableState& table_;
  RecordSorter sorter_;
  std::optional<std::vector<SortRecord>> few_;
  std::optional<RecordSorter::Merger> merger_;
  std::span<const SortRecord> unread_;
  std::string_view last_;
};

}  // namespace

void IndexWriter::Write(std::string_view row, const Entry& version, bool present) {
  const Family& family = table_.families[version.family];
  if (!family.indexed() || version.is_deleted()) return;
  for (const Index index : {Index::kValue, Index::kQualifier}) {
    if (!Has(family, index)) continue;
    StartKey(key_, version.family, index, TextOf(version, index));
    AppendSized(key_, row);
    AppendRaw(key_, version.time);
    if (index == Index::kValue || !IsWhole(version.qualifier)) key_ += version.qualifier;
    if (present) {
      value_ = static_cast<char>(version.family);
      AppendRaw(value_, version.time);
      AppendVarint(value_, version.ttl_millis);
      sink_.Put(table_.schema.index_space, key_, value_);
    } else {
      sink_.Delete(table_.schema.index_space, key_);
    }
  }
}

void IndexWriter::Clear(uint32_t family) {
  const SpaceId space = table_.schema.index_space;
  const std::string first(1, static_cast<char>(family));
  const auto entries =
      table_.store.Scan(space, {first, first + '\xff'}, nullptr, {.one_pass = true});
  while (const KeyValue* entry = entries->Next()) sink_.Delete(space, entry->key);
}

bool IsIndexEntryExpired(const TableState& table, std::string_view value, int64_t now) {
  ByteReader in(value);
  const Entry version = {.family = in.Byte(),
                         .time = in.Raw<int64_t>(),
                         .ttl_millis = static_cast<int64_t>(in.Varint())};
  if (version.family >= table.families.size()) FailUnknownColumn();
  const Family& family = table.families[version.family];
  return family.OwnExpiry(version) <= now ||
         (family.min_versions == 0 && family.FamilyExpiry(version) <= now);
}

std::unique_ptr<KeyCursor> FindIndexedRows(const TableStates& states,
                                           std::span<const IndexLookup> lookups,
                                           const KeyRange& range,
                                           std::shared_ptr<const Snapshot> snapshot) {
  if (!snapshot) snapshot = states.Current().store.TakeSnapshot();
  auto rows = std::make_unique<IndexedRows>(states, std::move(snapshot));
  for (const IndexLookup& lookup : lookups) rows->Collect(lookup, range);
  rows->Sort();
  return rows;
}

}  // namespace colonnade
