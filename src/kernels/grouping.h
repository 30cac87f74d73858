#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "kernels/accumulator.h"
#include "kernels/group_table.h"
#include "kernels/key_numbering.h"
#include "kernels/tally.h"

namespace colonnade {

// How the threads of one query group its rows.
struct GroupingPlan {
  // One accumulator, which may serve several aggregates.
  struct Input {
    enum class Kind : uint8_t { kCounts, kSums, kExtreme, kDistinct, kVariance, kQuantile };

    Kind kind = Kind::kCounts;
    ExprPtr argument;      // nullptr if only rows are counted.
    size_t aggregate = 0;  // The first that it serves.
  };

  GroupingPlan(std::span<const ExprPtr> key_exprs, std::span<const Aggregate> calls);

  // What the plan hashes to find the groups of some rows, unless it is direct.
  std::vector<Operand> HashedKeys(const TablePart& part, PartOutputs& key_values,
                                  PartRows& rows) const;
  size_t hashed_count() const { return numbering ? 1 : keys.size(); }

  std::vector<ExprPtr> keys;
  std::vector<Aggregate> aggregates;
  std::vector<Input> inputs;       // The first is a tally, and so knows which groups have rows.
  std::vector<ExprPtr> arguments;  // Those of the inputs that have one.
  std::vector<size_t> input_of;    // For each aggregate.

  // With a numbering, a group is found from its number: as a place in the accumulators if
  // `direct`, and otherwise by hashing it. Without, the keys' values are hashed.
  std::optional<KeyNumbering> numbering;
  bool direct = false;
};

// Groups and their aggregates, as far as one thread has got.
class Grouping {
 public:
  explicit Grouping(const GroupingPlan& plan);

  // Returns each row's group, making new ones as needed, or nullptr if there are no keys. The
  // result has room for a whole batch, and lasts until the next call.
  uint32_t* Find(const TablePart& part, PartOutputs& keys, PartRows& rows);
  // Adds rows that hold what the plan hashes, and then its arguments.
  void AddHashed(const Batch& rows);
  // A group whose contents are ignored, if the plan is direct.
  uint32_t spare_group() const { return static_cast<uint32_t>(direct_groups_); }
  Accumulator& accumulator(size_t input) { return *accumulators_[input]; }

  void Merge(Grouping& other);
  // Call once, after the last addition or merge. Returns how many results there are.
  size_t Seal();
  // The keys and then the aggregates of up to kBatchRows groups, perhaps none. Thread-safe.
  Batch Result(size_t index) const;
  size_t bytes() const;

 private:
  uint32_t* FindHashed(std::span<const Operand> keys, size_t rows);
  size_t group_count() const { return plan_.direct ? direct_groups_ : hashed_.size(); }
  // The groups in [begin, end) that are part of the result.
  std::vector<uint32_t> Groups(size_t begin, size_t end) const;

  const GroupingPlan& plan_;
  size_t direct_groups_;
  GroupTable hashed_;
  std::vector<std::unique_ptr<Accumulator>> accumulators_;
  std::vector<uint32_t> found_;
  std::vector<Vector> hashed_keys_;  // By group, once sealed.
};

}  // namespace colonnade
