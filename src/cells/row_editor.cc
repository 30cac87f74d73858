#include "cells/row_editor.h"

#include <algorithm>
#include <charconv>
#include <string>

#include "base/coding.h"
#include "cells/retention.h"

namespace colonnade {
namespace {

using Action = RowEntries::Action;

bool InScope(const Entry& entry, const Entry& from, bool whole_family) {
  return whole_family ? entry.family == from.family : CompareColumns(entry, from) == 0;
}

// Counters are unsigned here, so that they wrap.
uint64_t ParseCounter(std::string_view text) {
  std::string_view number = text;
  if (number.starts_with('=')) number.remove_prefix(1);
  if (number.starts_with('+') && !number.starts_with("+-")) number.remove_prefix(1);
  int64_t value = 0;
  const auto [end, error] = std::from_chars(number.begin(), number.end(), value);
  if (error != std::errc() || end != number.end()) {
    Fail(ErrorCode::kInvalid, "A counter takes n, +n, -n or =n for a 64-bit n, not {:?}",
         text.substr(0, 40));
  }
  return static_cast<uint64_t>(value);
}

uint64_t DecodeLong(std::string_view bytes) {
  if (bytes.size() != sizeof(uint64_t)) {
    Fail(ErrorCode::kInvalid, "Field is not a long, it's {} bytes wide", bytes.size());
  }
  return ByteReader(bytes).BigEndian();
}

}  // namespace

RowEditor::RowEditor(const TableState& table, uint32_t group, const Dictionary& dictionary,
                     bool leave_markers)
    : table_(table),
      group_(group),
      leave_markers_(leave_markers),
      entries_(table, group, dictionary),
      known_irregular_(dictionary.groups[group].irregular) {}

std::optional<Entry> RowEditor::Current(uint32_t family, std::string_view qualifier, int64_t now) {
  const Entry from = Entry::FirstVersion(family, qualifier);
  const Family& rules = table_.families[family];
  ExpiryJudge judge(now);
  std::optional<Entry> current;
  entries_.Walk(from, [&](const Entry& entry) {
    if (CompareColumns(entry, from) != 0) return Action::kStop;
    if (!judge.Judge(entry, rules).expired && !entry.is_deleted()) current = entry;
    return current || judge.RestAreDead(entry, rules) ? Action::kStop : Action::kKeep;
  });
  return current;
}

std::optional<CellResult> RowEditor::Apply(const Edit& edit, const WriteTime& time) {
  if (edit.op == Op::kPut && !table_.families[edit.family].counter) [[likely]] {
    Put(edit, edit.value, edit.timestamp == kNow ? time.timestamp : edit.timestamp, time.now);
  } else if (!edit.writes_cell()) {
    Delete(edit, time);
  } else if (CellResult result = Modify(edit, time); edit.op != Op::kPut) {
    return result;
  }
  return std::nullopt;
}

void RowEditor::Put(const Edit& edit, std::string_view value, int64_t timestamp, int64_t now) {
  const Family& family = table_.families[edit.family];
  int64_t nanos = 0;
  irregular_ |= edit.column == kUnlisted ||
                __builtin_mul_overflow(timestamp, family.nanos_per_tick, &nanos) || nanos > now;
  Entry entry = {.family = edit.family,
                 .column = edit.column,
                 .qualifier = edit.qualifier,
                 .value = value,
                 .time = family.Flip(timestamp),
                 .ttl_millis = edit.ttl_millis};
  if (entries_.Insert(entry) && family.max_versions != 0 &&
      entries_.size_bound() > family.max_versions) {
    entry.time = Entry::kFirstTime;
    Trim(entry, /*whole_family=*/false, now);
  }
}

// Writes a value that depends on the current one, so that it becomes current in turn.
CellResult RowEditor::Modify(const Edit& edit, const WriteTime& time) {
  const Family& family = table_.families[edit.family];
  const std::optional<Entry> old = Current(edit.family, edit.qualifier, time.now);
  CellResult result = {.timestamp = edit.timestamp == kNow ? time.timestamp : edit.timestamp};
  if (old && (family.oldest_first || old->time > result.timestamp)) {
    const bool replaces = family.oldest_first || family.counter || old->time + 1 == kNow;
    result.timestamp = replaces ? family.Flip(old->time) : old->time + 1;
  }

  std::string stored;
  if (family.counter) {
    if (edit.op == Op::kAppend) {
      Fail(ErrorCode::kInvalid, "Cannot append to '{}', which is a counter family", family.name);
    }
    uint64_t sum = edit.op == Op::kPut ? ParseCounter(edit.value) : edit.amount;
    if (old && !edit.value.starts_with('=')) sum += ParseCounter(old->value);
    AppendBigEndian(result.value, sum);
    stored = std::to_string(static_cast<int64_t>(sum));
  } else if (edit.op == Op::kIncrement) {
    AppendBigEndian(result.value, (old ? DecodeLong(old->value) : 0) + edit.amount);
    stored = result.value;
  } else {
    result.value.append(old ? old->value : "").append(edit.value);
    CheckSize("value", result.value, kMaxValueBytes);
    stored = result.value;
  }
  Put(edit, entries_.Own(std::move(stored)), result.timestamp, time.now);
  return result;
}

void RowEditor::Delete(const Edit& edit, const WriteTime& time) {
  const Family& family = table_.families[edit.family];
  int64_t timestamp = edit.timestamp == kNow ? time.timestamp : edit.timestamp;
  if (edit.op == Op::kDeleteVersion && edit.timestamp == kNow) {
    const std::optional<Entry> current = Current(edit.family, edit.qualifier, time.now);
    if (!current) return;
    timestamp = family.Flip(current->time);
  }
  if (edit.op != Op::kDeleteRow) {
    DeleteIn(edit.family, edit, timestamp, time.now);
  } else {
    for (uint32_t id = 1; id < table_.families.size(); ++id) {
      if (table_.families[id].group == group_) DeleteIn(id, edit, timestamp, time.now);
    }
  }
  if (leave_markers_ && family.group == group_) {
    entries_.Insert({.op = edit.op,
                     .family = edit.family,
                     .column = edit.column,
                     .qualifier = edit.qualifier,
                     .time = family.Flip(timestamp)});
  }
}

void RowEditor::DeleteIn(uint32_t family, const Edit& edit, int64_t timestamp, int64_t now) {
  const Family& rules = table_.families[family];
  const bool whole_family = edit.op < Op::kDeleteColumn;
  const bool exact = edit.op == Op::kDeleteVersion || edit.op == Op::kDeleteFamilyVersion;
  Entry from = Entry::FirstVersion(family, edit.qualifier);
  // A delete promotes later versions, and must not bring dead ones under min_versions.
  if (rules.min_versions > 0) Trim(from, whole_family, now);
  // One column's doomed versions lie together: start at the first, and stop after the last.
  if (!whole_family && (exact || !rules.oldest_first)) from.time = rules.Flip(timestamp);

  entries_.Walk(from, [&](Entry& entry) {
    if (!InScope(entry, from, whole_family)) return Action::kStop;
    if (entry.is_marker()) return Action::kKeep;
    const int64_t written = rules.Flip(entry.time);
    if (exact ? written != timestamp : written > timestamp) {
      return whole_family ? Action::kKeep : Action::kStop;
    }
    if (!rules.keep_deleted) return Action::kErase;
    entry.deleted_at = std::min(entry.deleted_at, timestamp);
    return Action::kChanged;
  });
}

// Removes dead versions, and those beyond the limit.
void RowEditor::Trim(const Entry& from, bool whole_family, int64_t now) {
  const Family& family = table_.families[from.family];
  ExpiryJudge judge(now);
  uint64_t kept = 0;
  entries_.Walk(from, [&](const Entry& entry) {
    if (!InScope(entry, from, whole_family)) return Action::kStop;
    if (entry.is_marker()) return Action::kKeep;
    const ExpiryJudge::Verdict verdict = judge.Judge(entry, family);
    if (verdict.starts_column) kept = 0;
    const bool goes = verdict.dead || (family.max_versions != 0 && ++kept > family.max_versions);
    return goes ? Action::kErase : Action::kKeep;
  });
}

bool RowEditor::Save(WriteSink& sink) {
  const bool changed = entries_.Save(sink);
  if (!known_irregular_ && (irregular_ || entries_.chunked())) {
    table_.dictionary->MarkIrregular(group_);
    known_irregular_ = true;
  }
  return changed;
}

}  // namespace colonnade
