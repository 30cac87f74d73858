#include "cells/row_writer.h"

#include <algorithm>

#include "cells/deferred_puts.h"

namespace colonnade {
namespace {

// Enough reads to repay waking another thread.
constexpr size_t kReadsPerTask = 128;

}  // namespace

WriteTimes::WriteTimes(const TableState& table, size_t mutations)
    : distinct_(table.schema.time_unit == TimeUnit::kNanoseconds), first_() {
  first_.now = table.store.ReserveTime(distinct_ ? static_cast<int64_t>(mutations) : 1);
  first_.timestamp = first_.now / NanosPer(table.schema.time_unit);
}

RowWriter::RowWriter(const TableState& table, WriteSink& sink, Options options)
    : table_(table),
      sink_(sink),
      options_(options),
      may_skip_reads_(options.conditions == nullptr ||
                      (table.schema.history_seconds == 0 && table.dictionary->IsHeld())),
      dictionary_(table.dictionary->Current()),
      groups_(static_cast<uint32_t>(table.schema.groups.size())),
      opened_(groups_),
      last_seen_(dictionary_->columns.size()) {
  editors_.reserve(groups_);
  for (uint32_t group = 0; group < groups_; ++group) {
    editors_.emplace_back(table, group, *dictionary_, sink, options.leave_markers);
  }
}

std::optional<Entry> RowWriter::Current(std::string_view key, uint32_t family,
                                        std::string_view qualifier, int64_t now) {
  MoveTo(key);
  return EditorFor(table_.families[family].group, nullptr, now).Current(family, qualifier, now);
}

bool RowWriter::MayDefer(std::span<const Edit> edits, const WriteTime& time) {
  if (options_.conditions == nullptr || !may_skip_reads_ || edits.empty()) return false;
  const uint32_t group = table_.families[edits.front().family].group;
  const auto may_wait = [&](const Edit& edit) {
    return Touches(edit, group) && RowEditor::MayWait(edit, table_.families[edit.family], time);
  };
  return !dictionary_->groups[group].irregular && std::ranges::all_of(edits, may_wait) &&
         !Overwrites(edits, group);
}

void RowWriter::Write(std::span<const RowChange> changes, const EditsOf& edits_of) {
  FetchHeads(changes, edits_of);
  for (size_t i = 0; i < changes.size(); ++i) {
    const RowChange& change = changes[i];
    MoveTo(change.key);
    for (const Edit& edit : edits_of(change.id)) {
      const bool whole_row = edit.op == Op::kDeleteRow;
      const uint32_t first = table_.families[edit.family].group;
      for (uint32_t group = first; group < (whole_row ? groups_ : first + 1); ++group) {
        RowEditor& editor = opened_[group]
                                ? *opened_[group]
                                : EditorFor(group, &heads_[i * groups_ + group], change.time.now);
        if (auto result = editor.Apply(edit, change.time)) {
          results_.emplace_back(change.id, std::move(*result));
        }
      }
    }
  }
}

std::vector<CellResult> RowWriter::Finish() {
  MoveTo({});
  std::ranges::stable_sort(results_, {}, [](const auto& result) { return result.first; });
  std::vector<CellResult> results;
  results.reserve(results_.size());
  for (auto& [id, result] : results_) results.push_back(std::move(result));
  return results;
}

// Reads, in batches, the heads that each row's first change needs.
void RowWriter::FetchHeads(std::span<const RowChange> changes, const EditsOf& edits_of) {
  heads_.resize(changes.size() * groups_);
  for (Head& head : heads_) {
    head.known = options_.table_is_empty;
    head.overwritten = false;
    head.bytes.clear();
  }
  if (options_.table_is_empty) return;

  for (uint32_t group = 0; group < groups_; ++group) {
    std::vector<std::string_view> keys;
    std::vector<Head*> wanted;
    for (size_t i = 0; i < changes.size(); ++i) {
      if (changes[i].key == (i == 0 ? key_ : changes[i - 1].key)) continue;
      const std::span<const Edit> edits = edits_of(changes[i].id);
      if (std::ranges::none_of(edits, [&](const Edit& edit) { return Touches(edit, group); })) {
        continue;
      }
      Head& head = heads_[i * groups_ + group];
      head.known = true;
      head.overwritten = may_skip_reads_ && (Erases(edits, group) || Overwrites(edits, group));
      if (head.overwritten) continue;
      keys.push_back(changes[i].key);
      wanted.push_back(&head);
    }
    if (keys.size() == 1) {
      wanted[0]->bytes = table_.store.Peek(table_.schema.groups[group].head_space, keys[0]);
      continue;
    }
    const size_t tasks = (keys.size() + kReadsPerTask - 1) / kReadsPerTask;
    table_.resources.pool.ForEach(tasks, [&](size_t task, size_t /*worker*/) {
      const size_t first = task * kReadsPerTask;
      const SpaceId space = table_.schema.groups[group].head_space;
      const auto some =
          std::span(keys).subspan(first, std::min(kReadsPerTask, keys.size() - first));
      const auto keep = [&](size_t i, std::string_view bytes) { wanted[first + i]->bytes = bytes; };
      options_.one_pass ? table_.store.MultiGetOnce(space, some, keep)
                        : table_.store.MultiGet(space, some, nullptr, keep);
    });
  }
}

bool RowWriter::Touches(const Edit& edit, uint32_t group) const {
  return edit.op == Op::kDeleteRow || table_.families[edit.family].group == group;
}

// Whether `edits` start by deleting, without a trace, all that the group can hold of a row.
bool RowWriter::Erases(std::span<const Edit> edits, uint32_t group) const {
  const auto needs_old_cells = [&](const Family& family) {
    return family.group == group && (family.keep_deleted || family.indexed());
  };
  return !options_.leave_markers && edits.front().op == Op::kDeleteRow &&
         edits.front().timestamp == kEndOfTime && !dictionary_->groups[group].irregular &&
         std::ranges::none_of(table_.families, needs_old_cells);
}

// Whether `edits` leave nothing of any row that the group can hold, so that it need not be read:
// they put or delete, as of now, every column that it has ever had, and no history is kept.
bool RowWriter::Overwrites(std::span<const Edit> edits, uint32_t group) {
  const Dictionary::Group& known = dictionary_->groups[group];
  if (known.irregular || edits.size() < known.columns) return false;
  ++overwrite_checks_;
  uint32_t covered = 0;
  for (const Edit& edit : edits) {
    if (!Touches(edit, group)) continue;
    const Family& family = table_.families[edit.family];
    if ((edit.op != Op::kPut && edit.op != Op::kDeleteColumn) || edit.timestamp != kNow ||
        family.max_versions != 1 || family.oldest_first || family.keep_deleted || family.counter ||
        family.indexed()) {
      return false;
    }
    if (edit.column != kUnlisted &&
        std::exchange(last_seen_[edit.column], overwrite_checks_) != overwrite_checks_) {
      ++covered;
    }
  }
  // Deletes alone must still see the row, to learn whether they change it.
  return covered == known.columns && std::ranges::any_of(edits, [&](const Edit& edit) {
           return edit.op == Op::kPut && Touches(edit, group);
         });
}

void RowWriter::MoveTo(std::string_view key) {
  if (key == key_) return;
  bool changed = false;
  for (RowEditor*& editor : opened_) {
    if (editor != nullptr) changed |= std::exchange(editor, nullptr)->Save();
  }
  if (changed && options_.record_changes) sink_.RecordChange(table_.schema.log_space, key_);
  key_ = key;
}

RowEditor& RowWriter::EditorFor(uint32_t group, const Head* head, int64_t now) {
  RowEditor& editor = editors_[group];
  if (opened_[group] != nullptr) return editor;
  const SpaceId space = table_.schema.groups[group].head_space;
  Head fetched;
  if (head == nullptr || !head->known) {
    fetched.bytes = table_.store.Peek(space, key_);
    head = &fetched;
  }
  if (WriteBatch* const conditions = options_.conditions) {
    conditions->ExpectWrittenBy(space, std::string(key_), now);
    if (!head->overwritten) {
      conditions->Expect(space, std::string(key_),
                         head->bytes.empty() ? std::nullopt : std::optional(head->bytes));
    }
  }
  std::string settled;
  editor.Open(key_, SettledHead(table_, *dictionary_, head->bytes, settled));
  if (head->overwritten) editor.MarkChanged();
  opened_[group] = &editor;
  return editor;
}

}  // namespace colonnade
