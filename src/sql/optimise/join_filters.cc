#include "sql/optimise/join_filters.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "scan/column_summary.h"
#include "scan/part_scan.h"
#include "scan/semi_join.h"
#include "sql/optimise/key_flow.h"

namespace colonnade {
namespace {

// A join of fewer rows takes less time than planning filters for it.
constexpr size_t kMinRows = 20'000;
// Choosing an order takes time by the number of flows times the number of tables.
constexpr size_t kMaxFlows = 2'000;
// In nanoseconds a row.
constexpr double kCollectCost = 4;
constexpr double kTestCost = 1;
constexpr double kJoinCost = 15;

// A table of the query, as far as it has been filtered.
struct Leaf {
  const Plan* plan = nullptr;
  ScanSource* scan = nullptr;     // nullptr for constant rows.
  const Batch* values = nullptr;  // Otherwise.
  std::shared_ptr<const TableData> whole;
  double whole_rows = 0;
  double rows = 0;  // An estimate while the scan still has its filter.
  bool visited = false;
  // Collected since its rows last changed.
  std::vector<KeyCondition> collected;
};

// One end of a flow.
struct End {
  // If its rows were a random sample of the whole table's.
  double DistinctNow() const {
    const double share = std::min(leaf->rows / std::max(leaf->whole_rows, 1.0), 1.0);
    const double rows_per_value = leaf->whole_rows / distinct;
    return std::max(distinct * (1 - std::pow(1 - share, std::max(rows_per_value, 1.0))), 1.0);
  }

  Leaf* leaf;
  ExprPtr key;
  double distinct;  // In the whole table.
};

struct Flow {
  End from;
  End to;
  bool applied = false;
};

class JoinFilterer {
 public:
  JoinFilterer(QueryInputs& inputs, const ScanContext& context)
      : inputs_(inputs), context_(context) {}

  void Run(std::span<const KeyFlow> found) {
    for (const auto& [from, to] : found) {
      Leaf* source = LeafOf(from.leaf);
      Leaf* target = LeafOf(to.leaf);
      if (source == nullptr || target == nullptr || target->scan == nullptr) continue;
      flows_.push_back({EndOf(*source, from.key), EndOf(*target, to.key)});
    }
    if (largest_ < kMinRows) return;
    std::vector<Leaf*> waiting = listed_;
    for (Leaf* leaf : waiting) {
      if (leaf->scan != nullptr) leaf->rows = static_cast<double>(EstimateRows(*leaf->scan));
    }
    // Outwards from the table that will have the fewest rows left, and then back.
    std::vector<Leaf*> order;
    while (!waiting.empty()) {
      const auto next =
          std::ranges::min_element(waiting, {}, [this](Leaf* leaf) { return RowsLeft(*leaf); });
      order.push_back(*next);
      waiting.erase(next);
      Filter(*order.back());
    }
    for (Leaf* leaf : std::views::reverse(order)) Filter(*leaf);
  }

  const DistinctCounts& counts() const { return counts_; }

 private:
  // nullptr for a table without segments.
  Leaf* LeafOf(const Plan* plan) {
    if (const auto known = leaves_.find(plan); known != leaves_.end()) return &known->second;
    Leaf leaf{plan};
    if (const auto* values = std::get_if<ValuesStep>(&plan->step)) {
      leaf.values = &values->rows;
    } else if (auto* scan = std::get_if<ScanSource>(&inputs_.at(plan))) {
      leaf.scan = scan;
      leaf.whole = scan->table;
    } else {
      return nullptr;
    }
    const size_t rows = leaf.scan != nullptr ? leaf.whole->LiveRows() : leaf.values->rows;
    leaf.rows = leaf.whole_rows = static_cast<double>(rows);
    largest_ = std::max(largest_, rows);
    return listed_.emplace_back(&(leaves_[plan] = std::move(leaf)));
  }

  static End EndOf(Leaf& leaf, const ExprPtr& key) {
    double distinct = leaf.whole_rows;
    if (leaf.whole) {
      const size_t summarised = Summarise(*leaf.whole, ColumnsOf(*key).front()).distinct;
      distinct = std::min(distinct, static_cast<double>(summarised));
    }
    return {&leaf, key, std::max(distinct, 1.0)};
  }

  // The share of the target's rows that the flow is expected to keep. Of two columns that are
  // joined, the one with fewer values usually has only values of the other.
  static double ShareKept(const Flow& flow) {
    const double shared =
        flow.from.leaf->whole ? std::min(flow.from.distinct, flow.to.distinct) : flow.to.distinct;
    const double among = flow.to.leaf->visited ? std::min(shared, flow.to.DistinctNow()) : shared;
    return std::min(flow.from.DistinctNow() / among, 1.0);
  }

  bool Pays(const Flow& flow) const {
    const double source_rows = flow.from.leaf->rows;
    const double target_rows = flow.to.leaf->rows;
    if (source_rows * sizeof(int64_t) > static_cast<double>(context_.memory_bytes) / 8)
      return false;
    // A far smaller table that has values of its own costs little to try.
    if (!flow.to.leaf->visited && flow.from.distinct * 4 < flow.to.distinct &&
        source_rows * 100 < target_rows) {
      return true;
    }
    const double saved = target_rows * ((1 - ShareKept(flow)) * kJoinCost - kTestCost);
    return saved > 2 * source_rows * kCollectCost;
  }

  // For each key of the leaf, the best flow from the tables visited so far.
  std::vector<Flow*> FlowsInto(const Leaf& leaf) {
    std::vector<Flow*> chosen;
    for (Flow& flow : flows_) {
      if (flow.to.leaf != &leaf || flow.applied || !flow.from.leaf->visited || !Pays(flow))
        continue;
      const auto rival = std::ranges::find_if(
          chosen, [&](const Flow* other) { return SameExpr(*other->to.key, *flow.to.key); });
      if (rival == chosen.end()) {
        chosen.push_back(&flow);
      } else if (flow.from.DistinctNow() < (*rival)->from.DistinctNow()) {
        *rival = &flow;
      }
    }
    std::ranges::stable_sort(chosen, {}, [](const Flow* flow) { return ShareKept(*flow); });
    return chosen;
  }

  double RowsLeft(const Leaf& leaf) {
    double rows = leaf.rows;
    for (const Flow* flow : FlowsInto(leaf)) rows *= ShareKept(*flow);
    return rows;
  }

  void Filter(Leaf& leaf) {
    std::vector<KeyCondition> conditions;
    for (Flow* flow : FlowsInto(leaf)) {
      flow->applied = true;
      conditions.push_back({flow->to.key, KeysOf(flow->from)});
      for (const End& end : {flow->from, flow->to}) {
        const ColumnId column = end.leaf->plan->columns[ColumnsOf(*end.key).front()].id;
        size_t& count = counts_.try_emplace(column, SIZE_MAX).first->second;
        count = std::min(count, conditions.back().values->distinct());
      }
    }
    leaf.visited = true;
    if (!conditions.empty()) Mask(leaf, conditions);
  }

  void Mask(Leaf& leaf, std::span<const KeyCondition> conditions) {
    *leaf.scan = {MaskRejected(*leaf.scan, conditions, context_)};
    leaf.rows = static_cast<double>(leaf.scan->table->LiveRows());
    leaf.collected.clear();
  }

  std::shared_ptr<const KeySet> KeysOf(const End& end) {
    Leaf& leaf = *end.leaf;
    for (const KeyCondition& known : leaf.collected) {
      if (SameExpr(*known.key, *end.key)) return known.values;
    }
    // Clearing a word costs less than testing a row.
    const size_t max_bits = std::min(64 * largest_, context_.memory_bytes);
    std::shared_ptr<const KeySet> values;
    if (leaf.scan != nullptr) {
      // So that the filter is evaluated once.
      if (leaf.scan->filter) Mask(leaf, {});
      values = std::make_shared<KeySet>(CollectKeys(*leaf.scan, end.key, max_bits, context_));
    } else {
      std::vector<int64_t> digests;
      KeySet::Digest(Evaluate(*end.key, *leaf.values), digests);
      values = std::make_shared<KeySet>(end.key->type.physical(), std::span(&digests, 1), max_bits);
    }
    leaf.collected.push_back({end.key, values});
    return values;
  }

  QueryInputs& inputs_;
  const ScanContext& context_;
  std::map<const Plan*, Leaf> leaves_;
  std::vector<Leaf*> listed_;  // In an order that does not depend on addresses.
  std::vector<Flow> flows_;
  size_t largest_ = 0;
  DistinctCounts counts_;
};

}  // namespace

DistinctCounts ApplyJoinFilters(const Query& query, QueryInputs& inputs,
                                const ScanContext& context) {
  const std::vector<KeyFlow> flows = FindKeyFlows(query);
  JoinFilterer filterer(inputs, context);
  filterer.Run(std::span(flows).first(std::min(flows.size(), kMaxFlows)));
  return filterer.counts();
}

}  // namespace colonnade
