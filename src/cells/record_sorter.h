#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/resources.h"
#include "store/scratch_dir.h"
#include "store/store.h"

namespace colonnade {

// Sorts by key, then order, then place.
struct SortRecord {
  std::string_view key;
  uint64_t order = 0;
  uint64_t place = 0;
  std::string_view payload;
};

// An external merge sort within Resources::sort_bytes(). Each adding thread fills a buffer and
// spills it as a sorted run, and then any number of threads merge separate key ranges.
// The records that it gives back last as long as it does. Eight bytes past the end of one
// may be read.
class RecordSorter {
 public:
  explicit RecordSorter(Resources& resources);
  ~RecordSorter();

  // Copies `record_at(i)` for each i below `count`, in order. Thread-safe.
  void Add(size_t count, const std::function<SortRecord(size_t)>& record_at);

  // Returns all the records in order if they are few, and otherwise nullopt.
  std::optional<std::vector<SortRecord>> TakeIfFew() const;

  // Ends the adding, and returns ascending ranges that share out the records.
  std::vector<KeyRange> Partition();

  // Reads the records of a range in order, after Partition. Several may be at work at once.
  class Merger {
   public:
    Merger(const RecordSorter& sorter, KeyRange range);
    ~Merger();
    Merger(const Merger&) = delete;
    Merger& operator=(const Merger&) = delete;

    // Empty at the end. The span lasts until the next call.
    std::span<const SortRecord> NextBatch();

   private:
    struct Front;
    // A run in a tournament. The code is of its next key, against the key that last beat it.
    struct Player {
      uint64_t code = 0;
      size_t front = 0;
    };

    bool IsInRange(std::string_view key) const { return range_.end.empty() || key < range_.end; }
    // Swaps the two if `loser` comes first.
    void Play(Player& winner, Player& loser) const;

    const KeyRange range_;
    std::vector<Front> fronts_;
    std::vector<Player> losers_;  // Of each match. Match i follows matches 2i and 2i + 1.
    Player winner_;
    std::vector<SortRecord> batch_;
  };

 private:
  class Buffer;
  struct Run;

  std::unique_ptr<Buffer> Borrow();
  void GiveBack(std::unique_ptr<Buffer> buffer);
  void Spill(Buffer& buffer);

  Resources& resources_;
  const size_t buffer_bytes_;
  std::mutex mutex_;
  std::condition_variable buffer_returned_;
  std::vector<std::unique_ptr<Buffer>> idle_buffers_;  // Guarded by mutex_ while adding.
  std::optional<ScratchDir> dir_;                      // Likewise.
  std::vector<std::unique_ptr<Run>> runs_;             // Likewise.
};

}  // namespace colonnade
