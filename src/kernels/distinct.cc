#include "kernels/distinct.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "columns/format.h"
#include "kernels/group_table.h"
#include "kernels/tally.h"

namespace colonnade {
namespace {

// A set of (group, value number) pairs: a matrix of bits while that is small, and then hashed.
class PairSet {
 public:
  // Requires that the numbers are below the two counts, which never shrink.
  void Insert(std::span<const uint32_t> groups, std::span<const uint32_t> values,
              size_t group_count, size_t value_count) {
    if (!hashed_) Fit(group_count, value_count);
    if (hashed_) {
      std::vector<uint32_t> left(groups.begin(), groups.end());
      hashed_->Intern(left.data(), values.data(), values.size());
      return;
    }
    uint64_t* words = words_.data();
    const size_t row_words = row_words_;
#pragma GCC unroll 4
    for (size_t i = 0; i < values.size(); ++i) {
      words[groups[i] * row_words + values[i] / 64] |= uint64_t{1} << (values[i] % 64);
    }
  }

  // Calls `visit(groups, values)` with the pairs, at most kBatchRows at a time. It may change both.
  template <typename Visit>
  void ForEach(const Visit& visit) const {
    std::vector<uint32_t> groups;
    std::vector<uint32_t> values;
    for (size_t first = 0; hashed_ && first < hashed_->size(); first += kBatchRows) {
      groups.resize(std::min(kBatchRows, hashed_->size() - first));
      std::iota(groups.begin(), groups.end(), static_cast<uint32_t>(first));
      values = hashed_->Split(groups);
      visit(std::span(groups), std::span(values));
    }
    groups.resize(kBatchRows);
    values.resize(kBatchRows);
    size_t count = 0;
    for (size_t i = 0; i < words_.size(); ++i) {
      for (uint64_t word = words_[i]; word != 0; word &= word - 1, ++count) {
        groups[count] = static_cast<uint32_t>(i >> std::countr_zero(row_words_));
        values[count] = static_cast<uint32_t>((i & (row_words_ - 1)) * 64 + std::countr_zero(word));
      }
      if (count + 64 > kBatchRows || i + 1 == words_.size()) {
        visit(std::span(groups).first(count), std::span(values).first(count));
        count = 0;
      }
    }
  }

  size_t bytes() const { return hashed_ ? hashed_->bytes() : words_.size() * sizeof(uint64_t); }

 private:
  static constexpr size_t kMaxWords = size_t{1} << 21;

  void Fit(size_t group_count, size_t value_count) {
    const size_t row_words = std::bit_ceil(CeilDiv(value_count, 64));
    if (group_count * row_words > kMaxWords) {
      PairIndex hashed;
      ForEach([&](std::span<uint32_t> groups, std::span<uint32_t> values) {
        hashed.Intern(groups.data(), values.data(), values.size());
      });
      hashed_ = std::move(hashed);
      words_ = std::vector<uint64_t>();
      return;
    }
    if (row_words != row_words_) {
      std::vector<uint64_t> wider(group_count * row_words);
      for (size_t row = 0; row < words_.size() / row_words_; ++row) {
        std::copy_n(&words_[row * row_words_], row_words_, &wider[row * row_words]);
      }
      words_ = std::move(wider);
      row_words_ = row_words;
    }
    words_.resize(group_count * row_words);
  }

  std::vector<uint64_t> words_;
  size_t row_words_ = 1;  // A power of two.
  std::optional<PairIndex> hashed_;
};

class Distinct final : public Accumulator {
 public:
  explicit Distinct(const Type& type) : values_(type) {}

  void Resize(size_t groups) override { groups_ = groups; }

  void Add(const GroupedRows& rows, const Operand& values) override {
    ids_.resize(std::max(ids_.size(), rows.size));
    const uint32_t* ids = values_.InternAny(values, rows.size, ids_.data());
    if (rows.groups == nullptr) only_group_.resize(std::max(only_group_.size(), rows.size));
    const uint32_t* groups = rows.groups != nullptr ? rows.groups : only_group_.data();
    pairs_.Insert({groups, rows.size}, {ids, rows.size}, groups_, values_.size());
  }

  void Merge(Accumulator& other, std::span<const uint32_t> from,
             std::span<const uint32_t> to) override {
    const auto& theirs = static_cast<const Distinct&>(other);
    constexpr uint32_t kLeftOut = UINT32_MAX;
    std::vector<uint32_t> our_group(theirs.groups_, kLeftOut);
    for (size_t i = 0; i < from.size(); ++i) our_group[from[i]] = to[i];
    std::vector<uint32_t> our_value(theirs.values_.size());
    values_.Intern({theirs.values_.values()}, our_value.size(), our_value.data());
    theirs.pairs_.ForEach([&](std::span<uint32_t> groups, std::span<uint32_t> values) {
      size_t kept = 0;
      for (size_t i = 0; i < groups.size(); ++i) {
        values[kept] = our_value[values[i]];
        groups[kept] = our_group[groups[i]];
        kept += groups[kept] != kLeftOut ? 1 : 0;
      }
      pairs_.Insert(groups.first(kept), values.first(kept), groups_, values_.size());
    });
  }

  void Seal(const Aggregate& aggregate) override {
    tally_ = std::make_unique<Tally>(aggregate.name == "sum", groups_);
    const Vector distinct = values_.values();
    pairs_.ForEach([&](std::span<uint32_t> of_pair, std::span<uint32_t> values) {
      tally_->Add({of_pair.size(), of_pair.data()}, {distinct, values.data()});
    });
  }

  Vector Finish(const Aggregate& aggregate, std::span<const uint32_t> groups) override {
    return tally_->Finish(aggregate, groups);
  }

  size_t bytes() const override { return values_.bytes() + pairs_.bytes(); }

 private:
  OperandIndex values_;
  PairSet pairs_;
  size_t groups_ = 0;
  std::vector<uint32_t> ids_;
  std::vector<uint32_t> only_group_;  // All 0.
  std::unique_ptr<Tally> tally_;      // Of the distinct values.
};

}  // namespace

std::unique_ptr<Accumulator> MakeDistinctAccumulator(const Aggregate& aggregate) {
  return std::make_unique<Distinct>(aggregate.args.front()->type);
}

}  // namespace colonnade
