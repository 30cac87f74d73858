// A table with history records what each write replaces, so any past state of its heads and chunks
// can be read by the code that reads the present one. A group's two history spaces hold:
//
//   key      escaped key of the head or chunk, clock time of the write: 8 bytes, big-endian
//   value    that time: 8 bytes, then the bytes replaced, which are none if the key was absent

#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "cells/newest.h"
#include "cells/table_state.h"

namespace colonnade {

// Passes on one commit's writes, adding their history if the table keeps any. The rows that are
// written must be locked.
class HistoryRecorder final : public WriteSink {
 public:
  HistoryRecorder(const TableState& table, int64_t time, WriteSink& out)
      : table_(table), time_(time), out_(out) {}

  // Where to send the writes: this object, unless it has nothing to add.
  WriteSink& sink() { return table_.schema.history_seconds > 0 ? *this : out_; }

  void Put(SpaceId space, std::string_view key, std::string_view value) override;
  void Delete(SpaceId space, std::string_view key) override;
  void RecordChange(SpaceId log, std::string_view key) override { out_.RecordChange(log, key); }

 private:
  void Record(SpaceId space, std::string_view key, std::string_view value);

  const TableState& table_;
  const int64_t time_;
  WriteSink& out_;
};

// The time of the write that a record's value tells of.
int64_t ReplacedAt(std::string_view record);

// Throws kInvalid unless, at `now`, the table can tell what `columns` held at `time`.
void RequireHistory(const TableState& table, std::span<const ColumnName> columns, int64_t time,
                    int64_t now);

// Scans `space` forwards as it was at `time`, given the space that has its history.
std::unique_ptr<StoreCursor> ScanPast(const Store& store, SpaceId space, SpaceId history,
                                      const KeyRange& range, const Snapshot& snapshot,
                                      int64_t time);

}  // namespace colonnade
