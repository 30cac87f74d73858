#include "cells/row_reader.h"

#include <algorithm>
#include <utility>

#include "cells/deferred_puts.h"
#include "cells/history.h"

namespace colonnade {
namespace {

// The entries of a space that have the given keys, read in batches.
class ListedHeads final : public KeyValueStream {
 public:
  ListedHeads(const Store& store, SpaceId space, std::span<const std::string_view> keys,
              const Snapshot& snapshot)
      : store_(store), space_(space), unread_(keys), snapshot_(snapshot) {}

  const KeyValue* Next() override {
    while (found_.done()) {
      if (unread_.empty()) return nullptr;
      batch_ = unread_.first(std::min(kBatchKeys, unread_.size()));
      unread_ = unread_.subspan(batch_.size());
      buffer_.clear();
      store_.MultiGet(space_, batch_, &snapshot_, [this](size_t index, std::string_view value) {
        AppendVarint(buffer_, index);
        AppendSized(buffer_, value);
      });
      found_ = ByteReader(buffer_);
    }
    entry_.key = batch_[found_.Varint()];
    entry_.value = found_.Sized();
    return &entry_;
  }

 private:
  static constexpr size_t kBatchKeys = 128;

  const Store& store_;
  const SpaceId space_;
  std::span<const std::string_view> unread_;
  const Snapshot& snapshot_;
  std::span<const std::string_view> batch_;
  std::string buffer_;
  ByteReader found_{{}};
  KeyValue entry_;
};

}  // namespace

void RowReader::Open(std::string_view key, std::string_view head) {
  chunks_.reset();
  index_ = 0;
  if (LayoutOf(head) == Layout::kChunked) {
    entries_.clear();
    chunk_prefix_ = Escaped(key);
    chunks_ = source_.Scan(group_.chunk_space, group_.old_chunk_space, ChunkRange(chunk_prefix_));
  } else {
    DecodeRun(head, source_.dictionary(), entries_);
  }
}

const Entry* RowReader::Seek(const Entry& place) {
  const EntryOrder before;
  if (chunks_ &&
      (entries_.empty() || before(place, entries_.front()) || before(entries_.back(), place)) &&
      !Load(chunks_->Seek(chunk_prefix_ + PlaceOf(place)))) {
    return nullptr;
  }
  index_ = std::ranges::lower_bound(entries_, place, before) - entries_.begin();
  return index_ < entries_.size() ? &entries_[index_] : NextChunk();
}

const Entry* RowReader::NextChunk() {
  return chunks_ && Load(chunks_->Next()) ? entries_.data() : nullptr;
}

bool RowReader::Load(const KeyValue* chunk) {
  DecodeRun(chunk ? chunk->value : std::string_view(), source_.dictionary(), entries_);
  index_ = 0;
  return !entries_.empty();
}

RowSource::RowSource(const TableStates& states, std::shared_ptr<const Snapshot> snapshot,
                     std::optional<int64_t> as_of)
    : snapshot_(snapshot ? std::move(snapshot) : states.Current().store.TakeSnapshot()),
      as_of_(as_of),
      table_(states.At(*snapshot_)),
      dictionary_(table_.dictionary->Current()) {
  table_.RequireEnabled();
}

std::unique_ptr<StoreCursor> RowSource::Scan(SpaceId space, SpaceId history, const KeyRange& range,
                                             Store::ScanOptions options) const {
  return as_of_ ? ScanPast(table_.store, space, history, range, *snapshot_, *as_of_)
                : table_.store.Scan(space, range, snapshot_.get(), options);
}

size_t RowSource::Include(uint32_t family) {
  const AccessGroup* schema = &table_.schema.groups[table_.families[family].group];
  const size_t index = std::ranges::find(groups_, schema, &Group::schema) - groups_.begin();
  if (index == groups_.size()) {
    groups_.push_back({schema, {*this, *schema}});
  }
  return index;
}

void RowSource::Start(const KeyRange& range, Store::ScanOptions options) {
  direction_ = options.direction;
  for (Group& group : groups_) {
    group.heads = Scan(group.schema->head_space, group.schema->old_head_space, range, options);
  }
}

void RowSource::Start(std::span<const std::string_view> keys) {
  for (Group& group : groups_) {
    group.heads =
        std::make_unique<ListedHeads>(table_.store, group.schema->head_space, keys, *snapshot_);
  }
}

inline void RowSource::Advance(Group& group) const {
  group.next = group.heads->Next();
  if (group.next != nullptr && AmendedValue::IsMarked(group.next->value)) [[unlikely]] {
    group.settled_run = ApplyDeferredPuts(table_, *dictionary_, group.next->value);
    group.settled = {group.next->key, group.settled_run};
    group.next = &group.settled;
  }
}

bool RowSource::NextRow() {
  const KeyValue* first = nullptr;
  for (Group& group : groups_) {
    if (group.in_row) Advance(group);
    if (group.next != nullptr && (first == nullptr || (group.next->key < first->key) ==
                                                          (direction_ == Direction::kForward))) {
      first = group.next;
    }
  }
  if (first == nullptr) return false;
  key_ = first->key;
  for (Group& group : groups_) {
    group.in_row = group.next == first || (group.next != nullptr && group.next->key == key_);
    group.opened = false;
  }
  return true;
}

RowReader& RowSource::reader(size_t group) {
  if (!std::exchange(groups_[group].opened, true)) groups_[group].reader.Open(key_, head(group));
  return groups_[group].reader;
}

}  // namespace colonnade
