#pragma once

// The collections of one database. The store's format version covers them. Only `entries` is
// sharded, by ranges of `_id`.
//
//   entries   _id   the space in 8 hex digits, ':', and the key as an EntryId spells it
//             v     the value. Or else b: an id in `pieces`, and n: its length
//             p     its amendments, if any, with w: their weight, and a: the last one's change log
//                   and a new id, spelt as an `_id`. An update's event shows only what it changes
//             t     the writer's time
//             l     the change log that this write is recorded in, if any
//             s     `_id` again, in one entry of 64. Its index tells the sizes of spaces
//   pieces    _id   "ID NUMBER", b: that id, e: the `_id` of its entry, v: a piece of the value
//   changes   l: a log, k: sized keys, or none if the log is broken here. Only the oplog is read
//   staged    a large commit's writes, until they are made: see staging.h
//   nodes     _id: a slot, session, expires, pin, address, app: see membership.h
//   latches   _id: a name, writer: a session, readers: sessions, clock: see latches.h
//   bells     to: sessions that should look at their latches. Capped
//   settings  one document: identity, secret, storage, clock

#include <cstdint>
#include <string>
#include <string_view>

#include "mongo/link.h"
#include "store/write_batch.h"

namespace colonnade::mongo {

inline constexpr const char* kEntries = "entries";
inline constexpr const char* kPieces = "pieces";
inline constexpr const char* kChanges = "changes";
inline constexpr const char* kStaged = "staged";
inline constexpr const char* kNodes = "nodes";
inline constexpr const char* kLatches = "latches";
inline constexpr const char* kBells = "bells";
inline constexpr const char* kSettings = "settings";

inline constexpr int64_t kEntriesPerSample = 64;

// MongoDB orders binary values by their length first, so a key is spelt as a text: 0 and 1 as 1 and
// the byte plus one, and each other byte as that code point.
std::string EntryId(SpaceId space, std::string_view key);
// After every id of the space.
std::string EndOfSpace(SpaceId space);
void AppendKeyOf(std::string_view entry_id, std::string& key);

struct Settings {
  std::string identity;
  std::string secret;
  std::string storage;
  int64_t clock = 0;  // The greatest time that a node had given out when it left.
  bool is_whole = false;
};

// Makes the collections on first use, when `storage` is kept. Then the caller writes its first
// entries, and calls MarkWhole. Throws kInvalid for a database that is in other use, or a server
// that has no oplog.
Settings OpenLayout(const Link& link, const std::function<std::string()>& storage);
void MarkWhole(const Link& link);
void SaveClock(const Link& link, int64_t time);

}  // namespace colonnade::mongo
