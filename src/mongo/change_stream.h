#pragma once

// Change logs are MongoDB's oplog. A put carries its log's number, and so needs no second write.
// Other changes are noted in documents that are deleted in the transaction that makes them.

#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mongo/transaction.h"
#include "store/store.h"

namespace colonnade::mongo {

// The changed keys of one commit. A log that has too many is broken instead.
class ChangeNotes {
 public:
  bool empty() const { return sized_keys_.empty(); }
  void Record(SpaceId log, std::string_view key);
  void Break(SpaceId log) { sized_keys_[log] = std::nullopt; }
  std::vector<Bson> Documents() const;

 private:
  std::map<SpaceId, std::optional<std::string>> sized_keys_;
};

void NoteChanges(Transaction& transaction, std::span<const Value> documents);

// As Store::Changes. Every shard must have written something after `to`, or this waits until it
// has.
std::unique_ptr<ChangeCursor> ReadChanges(const Link& link, SpaceId log, Position from,
                                          Position to);

}  // namespace colonnade::mongo
