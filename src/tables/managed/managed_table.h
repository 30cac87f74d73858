#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/resources.h"
#include "manifest/manifest.h"
#include "scan/table_data.h"
#include "store/peers.h"
#include "tables/managed/partitions.h"
#include "tables/warehouse.h"

namespace colonnade {

// A table whose only copy is its segments. A view or a table with a location has one too, which
// holds only its list of partitions. Thread-safe. A ManagedDraft changes it.
//
// In its manifest a segment's label is its key in SegmentsByPartition, and the header lists the
// partitions; before version 3, only those with no segment. A value is as in types/value_coding.h.
// A partition's location comes before its values, as the byte 5 and sized bytes.
class ManagedTable {
 public:
  // `publish_mutex` is held whenever data() is read or changes, so that a reader of several tables
  // sees them at one moment. With peers it reads nothing yet.
  ManagedTable(std::shared_ptr<const SqlTable> table, Store& store, SegmentFolder& folder,
               Resources& resources, std::mutex& publish_mutex, bool is_new);

  TableId id() const { return id_; }
  // Requires the publish mutex. The parts come in the order of SegmentsByPartition.
  const std::shared_ptr<const TableData>& data() const { return data_; }
  // In its place, with peers. Throws kConflict or kNotFound if the table was altered or dropped.
  std::shared_ptr<const TableData> DataAt(const Snapshot& snapshot);
  std::vector<PartitionEntry> ListPartitions();

  // Removes the data. Later commits throw kNotFound.
  void Retire();

 private:
  friend class ManagedDraft;

  // Most changes leave the partitions as they are, and there may be very many.
  struct Listed {
    explicit Listed(PartitionList list);

    PartitionList partitions;
    std::string header;
  };
  struct State {
    std::shared_ptr<const Listed> listed;
    SegmentsByPartition segments;
  };

  static std::shared_ptr<const TableData> DataOf(const SqlTable& table, const State& state);
  static ManifestContents ContentsOf(const SqlTable& table, const State& state);
  // These require mutex_.
  State Load(Manifest& manifest, const Snapshot* at) const;
  // Moves on to the state at a snapshot. Returns false if it has a later one.
  bool Follow(const Snapshot& snapshot);
  void FollowPeers();

  const TableId id_;
  Store& store_;
  SegmentFolder& folder_;
  Resources& resources_;
  std::mutex& publish_mutex_;
  std::shared_ptr<const TableData> data_;

  // Held by the one draft that there may be, perhaps for a whole statement.
  std::timed_mutex turn_;
  const std::shared_ptr<Latch> peers_turn_;  // nullptr without peers.
  // No catalog that a peer sees names a temporary table.
  const std::shared_ptr<const void> pin_if_temporary_;
  // Guards all that follows.
  std::mutex mutex_;
  std::shared_ptr<const SqlTable> definition_;
  State state_;
  Manifest manifest_;
  bool is_new_;  // It has no manifest yet.
  bool retired_ = false;
};

}  // namespace colonnade
