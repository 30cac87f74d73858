#include "cells/row_editor.h"

#include <algorithm>
#include <string>

#include "base/coding.h"
#include "cells/retention.h"

namespace colonnade {
namespace {

using Action = RowEntries::Action;
using Inserted = RowEntries::Inserted;

// Walking this many versions costs about as much as keeping a tally of them.
constexpr uint64_t kMaxUntallied = 128;

bool InScope(const Entry& entry, const Entry& from, bool whole_family) {
  return whole_family ? entry.family == from.family : CompareColumns(entry, from) == 0;
}

int64_t WrittenAt(int64_t timestamp, const WriteTime& time) {
  return timestamp == time.timestamp ? 0 : time.timestamp;
}

// As Dictionary::Group has it.
bool IsIrregular(const Edit& edit, const Family& family, int64_t timestamp, int64_t now) {
  int64_t nanos = 0;
  return edit.column == kUnlisted ||
         __builtin_mul_overflow(timestamp, family.nanos_per_tick, &nanos) || nanos > now;
}

// Counters are unsigned here, so that they wrap.
uint64_t RequireCounter(std::string_view text) {
  const std::optional<int64_t> value = ParseCounter(text);
  if (!value) {
    Fail(ErrorCode::kInvalid, "A counter takes n, +n, -n or =n for a 64-bit n, not {:?}",
         text.substr(0, 40));
  }
  return static_cast<uint64_t>(*value);
}

uint64_t DecodeLong(std::string_view bytes) {
  if (bytes.size() != sizeof(uint64_t)) {
    Fail(ErrorCode::kInvalid, "Field is not a long, it's {} bytes wide", bytes.size());
  }
  return ByteReader(bytes).BigEndian();
}

}  // namespace

// Lets a write enforce a large version limit without walking the column. It is stored as it lies
// in memory, and counts only under the generation that made it.
struct RowEditor::Tally {
  void Cover(const Entry& version, const Family& family) {
    last_time = std::min(last_time, version.time);
    exact_until = std::min({exact_until, family.OwnExpiry(version), family.FamilyExpiry(version)});
  }

  uint64_t generation = 0;
  uint64_t versions = 0;
  // No version lies further on in the column than this.
  int64_t last_time = Entry::kFirstTime;
  // From this clock time on, some of those counted may be dead or gone.
  int64_t exact_until = NewestCursor::kNever;
};

RowEditor::RowEditor(const TableState& table, uint32_t group, const Dictionary& dictionary,
                     WriteSink& sink, bool leave_markers)
    : table_(table),
      group_(group),
      leave_markers_(leave_markers),
      sink_(sink),
      index_(table, sink),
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
  entries_.BoundMemory();
  if (edit.op == Op::kPut && !table_.families[edit.family].counter) [[likely]] {
    Put(edit, table_.families[edit.family], time);
  } else if (!edit.writes_cell()) {
    Delete(edit, time);
  } else if (CellResult result = Modify(edit, time); edit.op != Op::kPut) {
    return result;
  }
  return std::nullopt;
}

bool RowEditor::MayWait(const Edit& edit, const Family& rules, const WriteTime& time) {
  return edit.op == Op::kPut && !rules.counter && !rules.indexed() &&
         rules.max_versions <= kMaxUntallied &&
         !IsIrregular(edit, rules, time.Resolve(edit.timestamp), time.now);
}

std::string RowEditor::AsRun() {
  std::vector<Entry> all;
  all.reserve(entries_.size_bound());
  entries_.Walk(Entry::FamilyStart(0), [&](const Entry& entry) {
    all.push_back(entry);
    return Action::kKeep;
  });
  std::string run;
  if (!all.empty()) run.resize(EncodeRun(all, run).size());
  return run;
}

void RowEditor::PutVersion(const Edit& edit, const Family& family, std::string_view value,
                           int64_t timestamp, const WriteTime& time) {
  const int64_t now = time.now;
  irregular_ |= IsIrregular(edit, family, timestamp, now);
  const Entry entry = {.family = edit.family,
                       .column = edit.column,
                       .qualifier = edit.qualifier,
                       .value = value,
                       .time = family.Flip(timestamp),
                       .written_at = WrittenAt(timestamp, time),
                       .ttl_millis = edit.ttl_millis};
  const Inserted inserted = entries_.Insert(entry);
  if (family.indexed()) {
    if (inserted == Inserted::kReplaced) index_.Remove(key_, entries_.replaced());
    index_.Add(key_, entry);
  }
  const bool tallied = family.max_versions > kMaxUntallied;
  if (tallied && LimitByTally(edit, entry, inserted != Inserted::kReplaced, now)) return;
  if (inserted != Inserted::kAloneInColumn && family.max_versions != 0 &&
      entries_.size_bound() > family.max_versions) {
    const Tally tally = Trim(edit.family, family, edit.qualifier, /*whole_family=*/false, now);
    if (tallied && tally.versions > kMaxUntallied) KeepTally(edit, tally);
  }
}

// Counts a version that was just put. Returns false if its column has no tally.
bool RowEditor::LimitByTally(const Edit& edit, const Entry& version, bool added, int64_t now) {
  std::optional<Tally> tally = FindTally(edit.family, edit.qualifier);
  if (!tally) return false;
  const Family& family = table_.families[edit.family];
  tally->Cover(version, family);
  tally->versions += added ? 1 : 0;
  if (tally->versions > family.max_versions) {
    Entry end = version;
    end.time = tally->last_time;
    const std::optional<Entry> last = entries_.LastThrough(end);
    // A compaction may have judged that chunk by a later time than this write's.
    const bool exact = tally->exact_until == NewestCursor::kNever ||
                       tally->exact_until > std::max(now, table_.store.TakeSnapshot()->now());
    if (!exact || !last) {
      KeepTally(edit, Trim(edit.family, family, edit.qualifier, /*whole_family=*/false, now));
      return true;
    }
    entries_.Walk(*last, [&](const Entry& entry) {
      return CompareColumns(entry, end) == 0 ? Erase(entry) : Action::kStop;
    });
    --tally->versions;
    tally->last_time = last->time;
  }
  KeepTally(edit, *tally);
  return true;
}

std::optional<RowEditor::Tally> RowEditor::FindTally(uint32_t family, std::string_view qualifier) {
  const Entry place = Entry::TallyOf(family, qualifier);
  std::optional<Tally> tally;
  entries_.Walk(place, [&](const Entry& entry) {
    if (entry.is_tally() && CompareColumns(entry, place) == 0) {
      tally = ByteReader(entry.value).Raw<Tally>();
    }
    return Action::kStop;
  });
  return tally && tally->generation == table_.schema.generation ? tally : std::nullopt;
}

void RowEditor::KeepTally(const Edit& edit, const Tally& tally) {
  Entry entry = Entry::TallyOf(edit.family, edit.qualifier);
  entry.column = edit.column;
  entry.value = entries_.Own({reinterpret_cast<const char*>(&tally), sizeof(tally)});
  entries_.Insert(entry);
}

// Writes a value that depends on the current one, so that it becomes current in turn.
CellResult RowEditor::Modify(const Edit& edit, const WriteTime& time) {
  const Family& family = table_.families[edit.family];
  const std::optional<Entry> old = Current(edit.family, edit.qualifier, time.now);
  CellResult result = {.timestamp = time.Resolve(edit.timestamp)};
  if (old && (family.oldest_first || old->time > result.timestamp)) {
    const bool replaces = family.oldest_first || family.counter || old->time + 1 == kNow;
    result.timestamp = replaces ? family.Flip(old->time) : old->time + 1;
  }

  std::string stored;
  if (family.counter) {
    if (edit.op == Op::kAppend) {
      Fail(ErrorCode::kInvalid, "Cannot append to '{}', which is a counter family", family.name);
    }
    uint64_t sum = edit.op == Op::kPut ? RequireCounter(edit.value) : edit.amount;
    if (old && !edit.value.starts_with('=')) sum += RequireCounter(old->value);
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
  PutVersion(edit, family, entries_.Own(std::move(stored)), result.timestamp, time);
  return result;
}

void RowEditor::Delete(const Edit& edit, const WriteTime& time) {
  const Family& family = table_.families[edit.family];
  int64_t timestamp = time.Resolve(edit.timestamp);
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
                     .time = family.Flip(timestamp),
                     .written_at = WrittenAt(timestamp, time)});
  }
}

void RowEditor::DeleteIn(uint32_t family, const Edit& edit, int64_t timestamp, int64_t now) {
  const Family& rules = table_.families[family];
  const bool whole_family = edit.op < Op::kDeleteColumn;
  const bool exact = edit.op == Op::kDeleteVersion || edit.op == Op::kDeleteFamilyVersion;
  // A delete promotes later versions, and must not bring dead ones under min_versions.
  if (rules.min_versions > 0) Trim(family, rules, edit.qualifier, whole_family, now);
  Entry from =
      whole_family ? Entry::TallyOf(family, {}) : Entry::FirstVersion(family, edit.qualifier);
  // One column's doomed versions lie together: start at the first, and stop after the last.
  if (!whole_family && (exact || !rules.oldest_first)) from.time = rules.Flip(timestamp);

  uint64_t erased = 0;
  entries_.Walk(from, [&](Entry& entry) {
    if (!InScope(entry, from, whole_family)) return Action::kStop;
    if (entry.is_marker()) return entry.is_tally() ? Action::kErase : Action::kKeep;
    const int64_t written = rules.Flip(entry.time);
    if (exact ? written != timestamp : written > timestamp) {
      return whole_family ? Action::kKeep : Action::kStop;
    }
    if (!rules.keep_deleted) {
      ++erased;
      return Erase(entry);
    }
    index_.Remove(key_, entry);
    entry.deleted_at = std::min(entry.deleted_at, timestamp);
    return Action::kChanged;
  });
  if (whole_family || erased == 0 || rules.max_versions <= kMaxUntallied) return;
  if (std::optional<Tally> tally = FindTally(family, edit.qualifier)) {
    tally->versions -= erased;
    KeepTally(edit, *tally);
  }
}

// Removes dead versions, those beyond the limit, and tallies. Returns the last column's tally.
RowEditor::Tally RowEditor::Trim(uint32_t family, const Family& rules, std::string_view qualifier,
                                 bool whole_family, int64_t now) {
  const Entry from = rules.max_versions > kMaxUntallied ? Entry::TallyOf(family, qualifier)
                                                        : Entry::FirstVersion(family, qualifier);
  ExpiryJudge judge(now);
  Tally kept = {table_.schema.generation};
  entries_.Walk(from, [&](const Entry& entry) {
    if (!InScope(entry, from, whole_family)) return Action::kStop;
    if (entry.is_marker()) return entry.is_tally() ? Action::kErase : Action::kKeep;
    const ExpiryJudge::Verdict verdict = judge.Judge(entry, rules);
    if (verdict.starts_column) kept = {table_.schema.generation};
    if (verdict.dead || (rules.max_versions != 0 && kept.versions == rules.max_versions)) {
      return Erase(entry);
    }
    ++kept.versions;
    kept.Cover(entry, rules);
    return Action::kKeep;
  });
  return kept;
}

Action RowEditor::Erase(const Entry& version) {
  index_.Remove(key_, version);
  return Action::kErase;
}

void RowEditor::Conform(const TableState& before, const std::vector<bool>& reindexed, int64_t now) {
  ExpiryJudge old_judge(now);
  ExpiryJudge judge(now);
  uint64_t kept = 0;
  entries_.Walk(Entry::FamilyStart(0), [&](const Entry& entry) {
    if (entry.is_marker()) return entry.is_tally() ? Action::kErase : Action::kKeep;
    const Family& rules = table_.families[entry.family];
    if (old_judge.Judge(entry, before.families[entry.family]).dead ||
        (entry.is_deleted() && !rules.keep_deleted)) {
      return Erase(entry);
    }
    const ExpiryJudge::Verdict verdict = judge.Judge(entry, rules);
    if (verdict.starts_column) kept = 0;
    if (verdict.dead || (rules.max_versions != 0 && ++kept > rules.max_versions)) {
      return Erase(entry);
    }
    if (reindexed[entry.family]) index_.Add(key_, entry);
    return Action::kKeep;
  });
}

bool RowEditor::Save() {
  const bool changed = entries_.Save(sink_);
  if (!known_irregular_ && (irregular_ || entries_.chunked())) {
    table_.dictionary->MarkIrregular(group_);
    known_irregular_ = true;
  }
  return changed;
}

}  // namespace colonnade
