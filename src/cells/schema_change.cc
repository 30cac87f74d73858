#include "cells/schema_change.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "cells/deferred_puts.h"
#include "cells/index.h"
#include "cells/row_editor.h"
#include "cells/table_copy.h"
#include "cells/table_staging.h"

namespace colonnade {
namespace {

// Compares limits for which 0 means none.
bool Exceeds(uint64_t limit, uint64_t other) { return other != 0 && (limit == 0 || limit > other); }

// Whether cells that are stored must go, or else show under the new rules.
bool NeedsRewrite(const FamilySchema& old, const FamilySchema& next) {
  return !next.dropped &&
         (Exceeds(next.ttl_seconds, old.ttl_seconds) || next.min_versions > old.min_versions ||
          Exceeds(old.max_versions, next.max_versions) || (old.keep_deleted && !next.keep_deleted));
}

void CarryOver(const FamilySchema& old, FamilySchema& next, int64_t now) {
  const auto require = [&](bool holds, std::string_view what) {
    if (!holds) Fail(ErrorCode::kInvalid, "Column family '{}' cannot {}", old.name, what);
  };
  require(next.group == old.group, "move to another access group");
  require(next.oldest_first == old.oldest_first, "change its time order");
  require(next.counter == old.counter, "become or stop being a COUNTER");
  require(next.dropped || !old.dropped, "be restored once it is dropped");
  next.added_in = old.added_in;
  // The past is judged by the present rules of expiry.
  const bool keeps_past = next.dropped == old.dropped && next.ttl_seconds == old.ttl_seconds &&
                          next.min_versions == old.min_versions;
  next.history_since = keeps_past ? old.history_since : now;
}

// Checks `next` against the schema before it, and fills in what storage sets.
void CarryOver(const TableState& before, TableSchema& next, int64_t now) {
  const TableSchema& old = before.schema;
  if (next.generation != old.generation || next.log_space != old.log_space) {
    Fail(ErrorCode::kConflict, "The table's schema was changed meanwhile. Try again");
  }
  if (next.families.size() < old.families.size() || next.groups.size() < old.groups.size() ||
      next.time_unit != old.time_unit) {
    Fail(ErrorCode::kInvalid,
         "A table cannot lose an access group or a family's id, or change its unit of time");
  }
  ++next.generation;
  next.enabled = old.enabled;
  next.history_since = std::max(old.history_since, now - before.history_nanos());
  for (size_t i = 0; i < next.families.size(); ++i) {
    if (i < old.families.size()) {
      CarryOver(old.families[i], next.families[i], now);
    } else {
      next.families[i].added_in = next.generation;
      next.families[i].history_since = 0;
    }
  }
  for (size_t i = 0; i < next.groups.size(); ++i) {
    AccessGroup group = i < old.groups.size() ? old.groups[i] : AccessGroup();
    group.name = std::move(next.groups[i].name);
    group.options = std::move(next.groups[i].options);
    next.groups[i] = std::move(group);
  }
}

// What a change must do to the cells that are stored.
class Rewrite {
 public:
  Rewrite(const TableState& before, const TableState& after, bool all_indexes)
      : before_(before),
        after_(after),
        reindexed_(before.families.size()),
        visited_(before.schema.groups.size()) {
    for (uint32_t id = 1; id < before.families.size(); ++id) {
      const Family& old = before.families[id];
      const Family& next = after.families[id];
      const bool rewritten = NeedsRewrite(old, next);
      // An index may list versions that compaction has removed, which only expiry hides.
      reindexed_[id] =
          (old.indexed() || next.indexed()) &&
          (all_indexes || rewritten || next.dropped || old.value_index != next.value_index ||
           old.qualifier_index != next.qualifier_index);
      if (rewritten || (reindexed_[id] && next.indexed())) visited_[old.group] = true;
    }
  }

  bool needed() const {
    return std::ranges::count(reindexed_, true) + std::ranges::count(visited_, true) > 0;
  }

  void Stage(TableStaging& staging, int64_t now, const CancelToken& cancel) const {
    staging.AddUnordered([&](WriteSink& sink) {
      IndexWriter index(after_, sink);
      for (uint32_t id = 1; id < reindexed_.size(); ++id) {
        if (reindexed_[id]) index.Clear(id);
      }
    });
    ThreadPool& pool = after_.resources.pool;
    const std::shared_ptr<const Dictionary> dictionary = after_.dictionary->Current();
    for (uint32_t group = 0; group < visited_.size(); ++group) {
      if (!visited_[group]) continue;
      const SpaceId heads = after_.schema.groups[group].head_space;
      const std::vector<KeyRange> ranges = SplitSpace(after_.store, heads, pool.threads());
      pool.ForEach(ranges.size(), [&](size_t range, size_t /*worker*/) {
        staging.AddRows([&](WriteSink& sink) {
          RowEditor editor(after_, group, *dictionary, sink, /*leave_markers=*/false);
          const auto rows = after_.store.Scan(heads, ranges[range], nullptr, {.one_pass = true});
          std::string settled;
          while (const KeyValue* row = rows->Next()) {
            cancel.ThrowIfCancelled();
            editor.Open(row->key, SettledHead(after_, *dictionary, row->value, settled));
            editor.Conform(before_, reindexed_, now);
            editor.Save();
          }
        });
      });
    }
  }

 private:
  const TableState& before_;
  const TableState& after_;
  std::vector<bool> reindexed_;  // By family id.
  std::vector<bool> visited_;    // By group.
};

// Unless `change` fails, no more cells expire under the table's present schema.
void WithExpiryStopped(const TableState& table, const std::function<void(int64_t now)>& change) {
  table.expiry_stops_at = table.store.ReserveTime(1);
  absl::Cleanup resume = [&] { table.expiry_stops_at = NewestCursor::kNever; };
  // Read after the stop, so that no reader has judged by a later time.
  change(table.store.ReserveTime(1));
  std::move(resume).Cancel();
}

void MoveTo(TableStates& states, const Fence& fence, TableSchema schema,
            const WideTable::SaveSchema& save, int64_t now, const CancelToken& cancel) {
  const TableState& before = states.Current();
  const auto after = std::make_shared<const TableState>(before.store, before.resources,
                                                        std::move(schema), before.dictionary);
  WriteBatch batch;
  save(after->schema, batch);
  const int64_t stamp = states.Stamp(batch);
  const Rewrite rewrite(before, *after, /*all_indexes=*/false);
  if (!rewrite.needed()) {
    states.Replace(after, stamp, [&] { before.store.Commit(batch); });
    return;
  }
  TableStaging staging(*after, stamp, cancel);
  rewrite.Stage(staging, now, cancel);
  staging.AddUnordered([&](WriteSink& sink) {
    batch.ForEachWrite(
        [&](SpaceId space, std::string_view key, std::optional<std::string_view> value) {
          value ? sink.Put(space, key, *value) : sink.Delete(space, key);
        });
  });
  StagedCommit& staged = staging.Finish();
  fence.Confirm();
  states.Replace(after, stamp, [&] { staged.Commit(); });
}

}  // namespace

void AlterTable(TableStates& states, TableSchema wanted, const WideTable::SaveSchema& save,
                const CancelToken& cancel) {
  const Fence fence(states, cancel);
  const TableState& before = states.Current();
  WithExpiryStopped(before, [&](int64_t now) {
    CarryOver(before, wanted, now);
    // After a failure, the new spaces are empty and unnamed, and the next start drops them.
    CreateSpaces(before.store, wanted);
    MoveTo(states, fence, std::move(wanted), save, now, cancel);
  });
}

void SetTableEnabled(TableStates& states, bool enabled, const WideTable::SaveSchema& save) {
  const Fence fence(states, CancelToken());
  TableSchema schema = states.Current().schema;
  schema.enabled = enabled;
  MoveTo(states, fence, std::move(schema), save, /*now=*/0, CancelToken());
}

void RebuildTableIndexes(TableStates& states, const CancelToken& cancel) {
  const Fence fence(states, cancel);
  const TableState& table = states.Current();
  const Rewrite rewrite(table, table, /*all_indexes=*/true);
  if (!rewrite.needed()) return;
  const int64_t now = table.store.ReserveTime(1);
  TableStaging staging(table, now, cancel);
  rewrite.Stage(staging, now, cancel);
  StagedCommit& staged = staging.Finish();
  fence.Confirm();
  staged.Commit();
}

}  // namespace colonnade
