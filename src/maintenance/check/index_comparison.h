#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <string_view>

#include "cells/table_state.h"
#include "maintenance/check/digest.h"

namespace colonnade::maintenance {

// Compares the entries that a table's cells call for with those that its indexes have. Compaction
// removes an expired version and its entry at different times, so only the rest count. Thread-safe.
class IndexComparison {
 public:
  IndexComparison(const TableState& table, const Snapshot& snapshot);

  // Takes the writes of an IndexWriter that is shown one share of the cells. For one thread.
  class Wanted final : public WriteSink {
   public:
    explicit Wanted(IndexComparison& comparison) : comparison_(comparison) {}
    ~Wanted() override { comparison_.wanted_.Merge(digest_); }

    void Put(SpaceId space, std::string_view key, std::string_view value) override;
    void Delete(SpaceId /*space*/, std::string_view /*key*/) override {}
    void RecordChange(SpaceId /*log*/, std::string_view /*key*/) override {}

   private:
    IndexComparison& comparison_;
    SetDigest digest_;
  };

  // Takes one share of the index's space.
  void AddStored(KeyValueStream& entries);

  // Once all is added.
  std::optional<std::string> Difference() const;

 private:
  const TableState& table_;
  // The table without MIN_VERSIONS. An entry that has expired by its rules may outlive its version.
  const TableState sparing_none_;
  const Snapshot& snapshot_;
  SetDigest wanted_;
  SetDigest stored_;
  std::atomic<uint64_t> other_faults_ = 0;
};

}  // namespace colonnade::maintenance
