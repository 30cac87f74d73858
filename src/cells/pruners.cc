#include "cells/pruners.h"

#include <algorithm>

#include "cells/deferred_puts.h"
#include "cells/history.h"
#include "cells/index.h"
#include "cells/retention.h"
#include "cells/row_format.h"

namespace colonnade {
namespace {

using Pruned = std::optional<std::string>;

Pruned PruneRun(const TableState& table, std::string_view run, int64_t time) {
  const std::shared_ptr<const Dictionary> dictionary = table.dictionary->Current();
  std::vector<Entry> entries;
  std::string settled;
  DecodeRun(SettledHead(table, *dictionary, run, settled), *dictionary, entries);
  // A chunk may begin in mid-column. The judge then spares too many versions, which is safe.
  ExpiryJudge judge(time);
  size_t kept = 0;
  for (const Entry& entry : entries) {
    if (entry.family >= table.families.size()) FailUnknownColumn();
    const Family& family = table.families[entry.family];
    if (entry.is_marker() || family.dropped || judge.Judge(entry, family).dead) continue;
    entries[kept++] = entry;
  }
  // Only a writer can move a row into chunks.
  const bool improves = AmendedValue::IsMarked(run) ? FitsInHead(std::span(entries).first(kept))
                                                    : kept < entries.size();
  if (!improves) return std::nullopt;
  std::string buffer;
  return std::string(kept == 0 ? "" : EncodeRun(std::span(entries).first(kept), buffer));
}

Pruned DropIf(bool dead) { return dead ? Pruned("") : std::nullopt; }

}  // namespace

void SetPruners(const std::shared_ptr<const TableState>& table, int64_t since) {
  // `prune` is given the earliest time that a reader may ask about.
  const auto set = [&](SpaceId space, const auto& prune) {
    if (space == 0) return;
    table->store.SetPruner(space, [table, since, prune](std::string_view value, int64_t time) {
      if (time < since) return Pruned();
      time = std::min(time, table->undisputed_at.load());
      return prune(*table, value, table->ExpiryTime(time) - table->history_nanos());
    });
  };
  const bool plain_runs_last = std::ranges::none_of(
      table->families, [](const Family& family) { return family.dropped || family.ttl_seconds; });
  const auto rows = [plain_runs_last](const TableState& state, std::string_view run, int64_t time) {
    const Layout layout = LayoutOf(run);
    const bool lasts = layout == Layout::kChunked || (layout == Layout::kPlain && plain_runs_last);
    return lasts ? std::nullopt : PruneRun(state, run, time);
  };
  const auto history = [](const TableState& /*state*/, std::string_view record, int64_t time) {
    return DropIf(ReplacedAt(record) <= time);
  };
  for (const AccessGroup& group : table->schema.groups) {
    set(group.head_space, rows);
    set(group.chunk_space, rows);
    set(group.old_head_space, history);
    set(group.old_chunk_space, history);
  }
  set(table->schema.index_space, [](const TableState& state, std::string_view value, int64_t time) {
    return DropIf(IsIndexEntryExpired(state, value, time));
  });
}

}  // namespace colonnade
