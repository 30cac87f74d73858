#include "cells/history.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <chrono>
#include <limits>
#include <string>

#include "base/coding.h"
#include "cells/row_format.h"

namespace colonnade {
namespace {

std::string RecordKey(std::string_view key, int64_t time) {
  std::string record = Escaped(key);
  AppendBigEndian(record, time);
  return record;
}

std::string TimeText(int64_t time) {
  const std::chrono::sys_time<std::chrono::nanoseconds> point{std::chrono::nanoseconds(time)};
  return fmt::format("{:%F %T} UTC", point);
}

// A key's past value is the one that the first later write replaced, or else its present one.
class PastCursor final : public StoreCursor {
 public:
  PastCursor(const Store& store, SpaceId space, SpaceId history, const KeyRange& range,
             const Snapshot& snapshot, int64_t time)
      : time_(time),
        begin_(range.begin),
        entries_(store.Scan(space, range, &snapshot)),
        records_(store.Scan(history,
                            {Escaped(range.begin), range.end.empty() ? "" : Escaped(range.end)},
                            &snapshot)) {}

  const KeyValue* Seek(std::string_view key) override {
    started_ = true;
    entry_ = entries_->Seek(key);
    FindLaterWrite(records_->Seek(RecordKey(key, time_ + 1)));
    return Take();
  }

  const KeyValue* Next() override {
    if (!started_) return Seek(begin_);
    Pass();
    return Take();
  }

 private:
  // Moves on to the first record, of any key, that follows the time.
  void FindLaterWrite(const KeyValue* record) {
    for (record_ = record; record_ != nullptr;) {
      ByteReader in(record_->key);
      ReadEscaped(in, record_key_);
      if (ReplacedAt(record_->value) > time_) return;
      record_ = SkipThrough(time_);
    }
  }

  // Passes the present key's records up to `time`. Most keys have only one.
  const KeyValue* SkipThrough(int64_t time) {
    const std::string last = RecordKey(record_key_, time);
    const KeyValue* next = records_->Next();
    return next != nullptr && next->key <= last ? records_->Seek(last + '\0') : next;
  }

  void Pass() {
    if (on_entry_) entry_ = entries_->Next();
    if (on_record_) FindLaterWrite(SkipThrough(std::numeric_limits<int64_t>::max()));
  }

  const KeyValue* Take() {
    for (;; Pass()) {
      on_entry_ = entry_ != nullptr && (record_ == nullptr || entry_->key <= record_key_);
      on_record_ = record_ != nullptr && (entry_ == nullptr || record_key_ <= entry_->key);
      if (!on_record_) return entry_;
      past_ = {record_key_, record_->value.substr(sizeof(int64_t))};
      if (!past_.value.empty()) return &past_;
    }
  }

  const int64_t time_;
  const std::string begin_;
  const std::unique_ptr<StoreCursor> entries_;
  const std::unique_ptr<StoreCursor> records_;
  bool started_ = false;
  const KeyValue* entry_ = nullptr;
  const KeyValue* record_ = nullptr;
  std::string record_key_;
  // Which of the two have the key that was last taken.
  bool on_entry_ = false;
  bool on_record_ = false;
  KeyValue past_;
};

}  // namespace

void HistoryRecorder::Put(SpaceId space, std::string_view key, std::string_view value) {
  Record(space, key, value);
  out_.Put(space, key, value);
}

void HistoryRecorder::Delete(SpaceId space, std::string_view key) {
  Record(space, key, {});
  out_.Delete(space, key);
}

void HistoryRecorder::Record(SpaceId space, std::string_view key, std::string_view value) {
  for (const AccessGroup& group : table_.schema.groups) {
    if (space != group.head_space && space != group.chunk_space) continue;
    const std::string old = table_.store.Peek(space, key);
    if (old == value) return;
    std::string record;
    AppendRaw(record, time_);
    out_.Put(space == group.head_space ? group.old_head_space : group.old_chunk_space,
             RecordKey(key, time_), record + old);
  }
}

int64_t ReplacedAt(std::string_view record) { return ByteReader(record).Raw<int64_t>(); }

void RequireHistory(const TableState& table, std::span<const ColumnName> columns, int64_t time,
                    int64_t now) {
  const TableSchema& schema = table.schema;
  if (schema.history_seconds == 0) {
    Fail(ErrorCode::kInvalid,
         "The table keeps no history, so it cannot be read as of a past time. Declare history on "
         "it; that covers what happens afterwards");
  }
  int64_t earliest = std::max(schema.history_since, now - table.history_nanos());
  for (const FamilySchema& family : schema.families) {
    if (std::ranges::count(columns, family.name, &ColumnName::family) > 0) {
      earliest = std::max(earliest, family.history_since);
    }
  }
  if (time < earliest || time > now) {
    Fail(ErrorCode::kInvalid,
         "Cannot read the table as of {}: its history runs from {} to {}. It keeps at most {} "
         "seconds, and nothing from before history was declared or a family's TTL was changed",
         TimeText(time), TimeText(earliest), TimeText(now), schema.history_seconds);
  }
}

std::unique_ptr<StoreCursor> ScanPast(const Store& store, SpaceId space, SpaceId history,
                                      const KeyRange& range, const Snapshot& snapshot,
                                      int64_t time) {
  return std::make_unique<PastCursor>(store, space, history, range, snapshot, time);
}

}  // namespace colonnade
