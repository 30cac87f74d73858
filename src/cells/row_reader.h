#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cells/row_format.h"
#include "cells/table_state.h"

namespace colonnade {

class RowSource;

// Finds entries in one row of one access group, reading only the chunks that hold them. An entry
// lasts until the next call.
class RowReader {
 public:
  RowReader(const RowSource& source, const AccessGroup& group) : source_(source), group_(group) {}

  // Starts on a row, given its head or no bytes. The head must last while it is read.
  void Open(std::string_view key, std::string_view head);
  bool chunked() const { return chunks_ != nullptr; }

  // These return nullptr at the end of the row. Next must follow a call that did not.
  const Entry* Seek(const Entry& place);
  const Entry* Next() { return ++index_ < entries_.size() ? &entries_[index_] : NextChunk(); }

 private:
  bool Load(const KeyValue* chunk);
  const Entry* NextChunk();

  const RowSource& source_;
  const AccessGroup& group_;
  std::string chunk_prefix_;
  std::unique_ptr<StoreCursor> chunks_;
  std::vector<Entry> entries_;
  size_t index_ = 0;
};

// Steps through the rows that some of a table's access groups hold, at a snapshot.
class RowSource {
 public:
  // A null snapshot means a new one. With `as_of`, only forward scans of a range are possible.
  RowSource(const TableStates& states, std::shared_ptr<const Snapshot> snapshot,
            std::optional<int64_t> as_of = std::nullopt);
  RowSource(const RowSource&) = delete;
  RowSource& operator=(const RowSource&) = delete;

  const TableState& table() const { return table_; }
  const Dictionary& dictionary() const { return *dictionary_; }
  // The time by which to judge expiry.
  int64_t now() const { return as_of_ ? *as_of_ : table_.ExpiryTime(snapshot_->now()); }
  const Snapshot& snapshot() const { return *snapshot_; }

  std::unique_ptr<StoreCursor> Scan(SpaceId space, SpaceId history, const KeyRange& range,
                                    Store::ScanOptions options = {}) const;

  // Asks for the group that holds `family`, and returns the number by which to read it.
  size_t Include(uint32_t family);
  size_t groups() const { return groups_.size(); }

  // Call one of these once, after Include. `keys` must ascend, and outlive this object.
  void Start(const KeyRange& range, Store::ScanOptions options);
  void Start(std::span<const std::string_view> keys);

  bool NextRow();
  std::string_view key() const { return key_; }
  // No bytes if the group lacks the row.
  std::string_view head(size_t group) const {
    return groups_[group].in_row ? groups_[group].next->value : std::string_view();
  }
  RowReader& reader(size_t group);

 private:
  struct Group {
    const AccessGroup* schema;
    RowReader reader;
    std::unique_ptr<KeyValueStream> heads;
    const KeyValue* next = nullptr;
    bool in_row = true;  // Whether `next` has been reached, and so must be passed.
    bool opened = false;
    // Where `next` points if the stored head has amendments.
    KeyValue settled;
    std::string settled_run;
  };

  void Advance(Group& group) const;

  const std::shared_ptr<const Snapshot> snapshot_;
  const std::optional<int64_t> as_of_;
  const TableState& table_;
  const std::shared_ptr<const Dictionary> dictionary_;  // Fetched after the snapshot.
  std::vector<Group> groups_;
  Direction direction_ = Direction::kForward;
  std::string_view key_;
};

}  // namespace colonnade
