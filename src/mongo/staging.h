#pragma once

// A commit that is too large for one transaction.
//
//   1. Its writes are stored in `staged`, in lots.
//   2. It is entered as pending, if its session is still live. From here on it will take effect.
//   3. Each lot is made and deleted in one transaction. Meanwhile the spaces that they change are
//      read as they were before step 2, and the committer's latches keep writers out.
//   4. One transaction makes the writes to the other spaces, and ends its being pending.
//
// If its session dies, whoever wants its latches does the rest first.
//
//   staged    _id, c: the commit, o: its session, last: for step 4, space, puts, deletes, notes
//   space 0   "commit" id: varints of the session, the position before step 2, and the spaces

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "base/thread_pool.h"
#include "mongo/entries.h"
#include "mongo/membership.h"
#include "store/kept_copy.h"

namespace colonnade::mongo {

struct PendingCommit {
  int64_t id = 0;
  Session session = 0;
  Position before = 0;
  std::set<SpaceId> spaces;
};

// Thread-safe.
class PendingCommits {
 public:
  struct List {
    // Where to read `space`, if not in the present.
    std::optional<Position> PositionFor(SpaceId space) const;

    std::vector<PendingCommit> commits;
    Position true_from = 0;
  };

  // The store must read its own space without asking this.
  PendingCommits(Store& store, const Entries& entries, Membership& membership, ThreadPool& pool);

  // The same pointer for as long as no commit begins or ends.
  std::shared_ptr<const List> Now();
  std::shared_ptr<const List> At(const Snapshot& snapshot);

  std::unique_ptr<StagedCommit> Stage();
  // Finishes the commits of dead sessions.
  void Recover();
  // Likewise, unless that takes this very latch.
  void RecoverFor(const std::string& latch) {
    if (latch != copy_.latch_name()) Recover();
  }
  // Removes the lots that dead sessions never committed.
  void RemoveAbandoned();

 private:
  class Staging;

  List Read(const Snapshot* at) const;
  void Begin(PendingCommit commit);
  void Finish(int64_t id, const std::set<SpaceId>& empty_spaces);
  // Commits `batch`, and what `more` does.
  void ChangeList(WriteBatch batch, const std::function<void(Transaction&)>& more);

  Store& store_;
  const Entries& entries_;
  const Link& link_;
  Membership& membership_;
  ThreadPool& pool_;
  KeptCopy copy_;
  std::mutex mutex_;
  std::shared_ptr<const List> list_;  // Guarded by mutex_.
};

}  // namespace colonnade::mongo
