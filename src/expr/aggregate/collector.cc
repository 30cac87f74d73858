#include "expr/aggregate/collector.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <unordered_set>
#include <utility>

#include "base/error.h"
#include "expr/aggregate/sketches.h"
#include "expr/aggregate/streaming_histogram.h"
#include "types/nested.h"

namespace colonnade {
namespace {

constexpr size_t kMaxCollectedBytes = size_t{1} << 30;

class ListCollector : public Collector {
 public:
  void Add(const Vector& values, size_t row) override {
    AppendItem(items_, values, row);
    CheckSize();
  }
  void Merge(const Collector& other) override {
    items_ += static_cast<const ListCollector&>(other).items_;
    CheckSize();
  }
  Value Result() const override { return items_; }

 protected:
  void CheckSize() const {
    if (items_.size() > kMaxCollectedBytes) {
      Fail(ErrorCode::kLimit, "A collected array may have at most {} GiB",
           kMaxCollectedBytes >> 30);
    }
  }

  std::string items_;
};

// Keeps the order in which values first came, as Hive does.
class SetCollector final : public ListCollector {
 public:
  void Add(const Vector& values, size_t row) override {
    std::string item;
    AppendItem(item, values, row);
    Insert(item);
  }
  void Merge(const Collector& other) override {
    std::string_view rest = static_cast<const SetCollector&>(other).items_;
    while (!rest.empty()) Insert(std::string(TakeItem(rest)));
  }

 private:
  void Insert(const std::string& item) {
    if (!seen_.insert(item).second) return;
    items_ += item;
    CheckSize();
  }

  std::unordered_set<std::string> seen_;
};

struct Quantiles {
  std::vector<double> fractions;
  bool discrete = false;
  bool descending = false;
};

class QuantileCollector final : public Collector {
 public:
  explicit QuantileCollector(const Quantiles& wanted) : wanted_(wanted) {}

  void Add(const Vector& values, size_t row) override {
    values_.push_back(values.values<double>()[row]);
  }
  void Merge(const Collector& other) override {
    const std::vector<double>& more = static_cast<const QuantileCollector&>(other).values_;
    values_.insert(values_.end(), more.begin(), more.end());
  }

  Value Result() const override {
    if (values_.empty()) return {};
    std::vector<double> values = values_;
    // Selection takes linear time, so it beats a sort only for a few fractions.
    constexpr size_t kFewFractions = 4;
    const bool sorted = wanted_.fractions.size() > kFewFractions;
    const auto less = [](double a, double b) { return SqlLess(a, b); };
    if (sorted) std::ranges::sort(values, less);
    const auto at = [&](double rank) {
      const auto place = static_cast<ptrdiff_t>(rank);
      const auto nth = wanted_.descending ? values.end() - 1 - place : values.begin() + place;
      if (!sorted) std::ranges::nth_element(values, nth, less);
      return *nth;
    };
    std::string result;
    for (const double fraction : wanted_.fractions) {
      const double rank = fraction * static_cast<double>(values.size() - 1);
      const double above = at(std::ceil(rank));
      const double below = wanted_.discrete ? above : at(std::floor(rank));
      AppendFloatingItem(result, below == above ? above
                                                : (std::ceil(rank) - rank) * below +
                                                      (rank - std::floor(rank)) * above);
    }
    return result;
  }

 private:
  const Quantiles& wanted_;
  std::vector<double> values_;
};

// Gives the quantiles at `fractions`, or if that is nullptr the bins.
class HistogramCollector final : public Collector {
 public:
  HistogramCollector(size_t bins, const std::vector<double>* fractions)
      : histogram_(bins), fractions_(fractions) {}

  void Add(const Vector& values, size_t row) override {
    histogram_.Add({values.values<double>()[row], 1});
  }
  void Merge(const Collector& other) override {
    for (const HistogramBin bin : static_cast<const HistogramCollector&>(other).histogram_.Bins()) {
      histogram_.Add(bin);
    }
  }

  Value Result() const override {
    const std::vector<HistogramBin> bins = histogram_.Bins();
    if (bins.empty()) return {};
    std::string result;
    if (fractions_ != nullptr) {
      for (const double fraction : *fractions_)
        AppendFloatingItem(result, QuantileOf(bins, fraction));
      return result;
    }
    for (const auto& [centre, height] : bins) {
      std::string bin;
      AppendFloatingItem(bin, centre);
      AppendFloatingItem(bin, height);
      AppendNestedItem(result, bin);
    }
    return result;
  }

 private:
  StreamingHistogram histogram_;
  const std::vector<double>* fractions_;
};

}  // namespace

CollectorFactory CollectorsFor(const Aggregate& aggregate) {
  const std::string& name = aggregate.name;
  const auto last_number = [&] {
    return static_cast<size_t>(std::get<int64_t>(aggregate.args.back()->constant));
  };
  if (name == "collect_list") return [] { return std::make_unique<ListCollector>(); };
  if (name == "collect_set") return [] { return std::make_unique<SetCollector>(); };
  if (name == "hll_merge") return NewHyperLogLogMerger;
  if (name == "minhash_merge") return NewMinHashMerger;
  if (name == "histogram") {
    return [bins = last_number()] { return std::make_unique<HistogramCollector>(bins, nullptr); };
  }
  if (name == "approximate_quantiles") {
    return [bins = last_number(), fractions = FractionsOf(*aggregate.args[1])] {
      return std::make_unique<HistogramCollector>(bins, &fractions);
    };
  }
  if (name != "continuous_quantiles" && name != "discrete_quantiles") return nullptr;
  return [wanted = Quantiles{FractionsOf(*aggregate.args[1]), name == "discrete_quantiles",
                             last_number() != 0}] {
    return std::make_unique<QuantileCollector>(wanted);
  };
}

std::vector<double> FractionsOf(const Expr& constant) {
  const auto* array = std::get_if<std::string>(&constant.constant);
  std::vector<Item> items = {kNullItem};
  if (array != nullptr) SplitItems(*array, items);
  std::vector<double> fractions;
  for (const Item item : items) {
    const double fraction = item == kNullItem ? -1 : FloatingOf(item);
    if (!(fraction >= 0 && fraction <= 1))
      Fail(ErrorCode::kInvalid, "A percentile is a fraction from 0 to 1");
    fractions.push_back(fraction);
  }
  return fractions;
}

}  // namespace colonnade
