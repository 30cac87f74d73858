#include "cells/row_pruner.h"

#include <algorithm>

#include "cells/retention.h"
#include "cells/row_format.h"

namespace colonnade {

Pruner MakeRowPruner(const TableState& table) {
  const bool plain_runs_last = std::ranges::none_of(
      table.families, [](const Family& family) { return family.dropped || family.ttl_seconds; });

  return [plain_runs_last, families = std::make_shared<const std::vector<Family>>(table.families),
          keeper = table.dictionary](std::string_view run,
                                     int64_t time) -> std::optional<std::string> {
    const Layout layout = LayoutOf(run);
    if (layout == Layout::kChunked || (layout == Layout::kPlain && plain_runs_last)) {
      return std::nullopt;
    }
    const std::shared_ptr<const Dictionary> dictionary = keeper->Current();
    std::vector<Entry> entries;
    DecodeRun(run, *dictionary, entries);
    // A chunk may begin in mid-column. The judge then spares too many versions, which is safe.
    ExpiryJudge judge(time);
    size_t kept = 0;
    for (const Entry& entry : entries) {
      if (entry.family >= families->size()) FailUnknownColumn();
      const Family& family = (*families)[entry.family];
      if (entry.is_marker() || family.dropped || judge.Judge(entry, family).dead) continue;
      entries[kept++] = entry;
    }
    if (kept == entries.size()) return std::nullopt;
    std::string buffer;
    return std::string(kept == 0 ? "" : EncodeRun(std::span(entries).first(kept), buffer));
  };
}

}  // namespace colonnade
