// Where a read costs a round trip, a put is stored as an amendment of its row's head. Whoever reads
// the head applies it, and the next write that reads the row stores the outcome.
//
//   amendment  the write's clock time: 8 bytes, put...
//   put        varints: column id, timestamp xor kNow, TTL in ms, and then the family's
//              max_versions, min_versions and ttl_seconds. Varint length, value
//
// A put has the rules under which it was made, so no later schema brings back what it pushed out.

#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cells/row_editor.h"
#include "cells/table_state.h"
#include "store/amendments.h"

namespace colonnade {

// Writes `puts`, which RowWriter::MayDefer has passed, without reading their row. Returns false,
// having changed nothing, if the row has to be read after all.
bool TryToDeferPuts(const TableState& table, std::string_view key, std::span<const Edit> puts,
                    const WriteTime& time);

// Returns the run that a head with amendments stands for, which may be too large for a head.
// Throws kDamaged.
std::string ApplyDeferredPuts(const TableState& table, const Dictionary& dictionary,
                              std::string_view head);

// Returns a head without amendments: `head` itself, or else `buffer`.
inline std::string_view SettledHead(const TableState& table, const Dictionary& dictionary,
                                    std::string_view head, std::string& buffer) {
  if (!AmendedValue::IsMarked(head)) [[likely]] {
    return head;
  }
  return buffer = ApplyDeferredPuts(table, dictionary, head);
}

}  // namespace colonnade
