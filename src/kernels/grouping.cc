#include "kernels/grouping.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "kernels/distinct.h"
#include "kernels/extreme.h"
#include "kernels/spread.h"
#include "scan/selection.h"

namespace colonnade {
namespace {

using Kind = GroupingPlan::Input::Kind;

Kind KindOf(const Aggregate& aggregate) {
  if (aggregate.name == "min" || aggregate.name == "max") return Kind::kExtreme;
  if (aggregate.name == "covar_pop") return Kind::kVariance;
  if (aggregate.name == "quantile_cont") return Kind::kQuantile;
  if (aggregate.distinct) return Kind::kDistinct;
  return aggregate.name == "sum" ? Kind::kSums : Kind::kCounts;
}

std::vector<Type> HashedTypes(const GroupingPlan& plan) {
  if (plan.numbering) return {TypeId::kBigInt};
  std::vector<Type> types;
  for (const ExprPtr& key : plan.keys) types.push_back(key->type);
  return types;
}

}  // namespace

GroupingPlan::GroupingPlan(std::span<const ExprPtr> key_exprs, std::span<const Aggregate> calls)
    : keys(key_exprs.begin(), key_exprs.end()),
      aggregates(calls.begin(), calls.end()),
      input_of(calls.size()) {
  // Sums go first, so that a count can share the tally of one. count(*) is left with the first.
  for (const Kind kind : {Kind::kSums, Kind::kCounts, Kind::kExtreme, Kind::kDistinct,
                          Kind::kVariance, Kind::kQuantile}) {
    if (kind == Kind::kExtreme && inputs.empty()) inputs.emplace_back();
    for (size_t i = 0; i < calls.size(); ++i) {
      if (KindOf(calls[i]) != kind || calls[i].args.empty()) continue;
      const ExprPtr& argument = calls[i].args.front();
      const auto shared = std::ranges::find_if(inputs, [&](const Input& input) {
        const bool serves =
            kind == Kind::kCounts || (kind == Kind::kQuantile && input.kind == kind);
        return serves && SameExpr(*input.argument, *argument);
      });
      input_of[i] = shared - inputs.begin();
      if (shared == inputs.end()) inputs.push_back({kind, argument, i});
    }
  }
  for (const Input& input : inputs) {
    if (input.argument) arguments.push_back(input.argument);
  }
}

std::vector<Operand> GroupingPlan::HashedKeys(const TablePart& part, PartOutputs& key_values,
                                              PartRows& rows) const {
  std::vector<Operand> operands;
  if (numbering) {
    Vector numbers(TypeId::kBigInt, rows.size());
    numbering->Encode(part, key_values, rows, numbers.mutable_values<uint64_t>());
    operands.push_back({std::move(numbers)});
  } else {
    for (size_t i = 0; i < keys.size(); ++i) operands.push_back(key_values[i].Compute(rows));
  }
  return operands;
}

Grouping::Grouping(const GroupingPlan& plan)
    : plan_(plan),
      direct_groups_(plan.direct ? *plan.numbering->size() : 0),
      hashed_(HashedTypes(plan)),
      found_(CodeBuffer::kSize) {
  const size_t fixed_groups = plan.direct ? direct_groups_ + 1 : 0;
  for (const auto& [kind, argument, aggregate] : plan.inputs) {
    if (kind == Kind::kExtreme) {
      accumulators_.push_back(MakeExtremeAccumulator(plan.aggregates[aggregate]));
    } else if (kind == Kind::kDistinct) {
      accumulators_.push_back(MakeDistinctAccumulator(plan.aggregates[aggregate]));
    } else if (kind == Kind::kVariance) {
      accumulators_.push_back(MakeVarianceAccumulator());
    } else if (kind == Kind::kQuantile) {
      accumulators_.push_back(MakeQuantileAccumulator());
    } else {
      accumulators_.push_back(std::make_unique<Tally>(kind == Kind::kSums, fixed_groups));
    }
    accumulators_.back()->Resize(std::max(fixed_groups, group_count()));
  }
}

void Grouping::AddHashed(const Batch& rows) {
  auto column = rows.columns.begin();
  std::vector<Operand> keys;
  while (keys.size() < plan_.hashed_count()) keys.push_back({*column++});
  const GroupedRows grouped{rows.rows, FindHashed(keys, rows.rows)};
  for (size_t i = 0; i < plan_.inputs.size(); ++i) {
    accumulator(i).Add(grouped, {plan_.inputs[i].argument ? *column++ : Vector()});
  }
}

uint32_t* Grouping::FindHashed(std::span<const Operand> keys, size_t rows) {
  found_.resize(std::max(found_.size(), rows));
  hashed_.Find(keys, rows, found_.data());
  for (const auto& accumulator : accumulators_) accumulator->Resize(hashed_.size());
  return found_.data();
}

uint32_t* Grouping::Find(const TablePart& part, PartOutputs& keys, PartRows& rows) {
  if (plan_.keys.empty()) return nullptr;
  if (plan_.direct) {
    found_.resize(std::max(found_.size(), rows.size()));
    plan_.numbering->Encode(part, keys, rows, found_.data());
    return found_.data();
  }
  return FindHashed(plan_.HashedKeys(part, keys, rows), rows.size());
}

std::vector<uint32_t> Grouping::Groups(size_t begin, size_t end) const {
  // Without keys there is one group, even of no rows.
  if (plan_.direct && !plan_.keys.empty()) {
    return static_cast<const Tally&>(*accumulators_.front()).Occupied(begin, end);
  }
  std::vector<uint32_t> all(end - begin);
  std::iota(all.begin(), all.end(), static_cast<uint32_t>(begin));
  return all;
}

void Grouping::Merge(Grouping& other) {
  const std::vector<uint32_t> from = other.Groups(0, other.group_count());
  std::span<const uint32_t> to = from;
  if (!plan_.direct) {
    std::vector<Operand> keys;
    for (const Vector& key : other.hashed_.Keys()) keys.push_back({key.AsLender()});
    to = {FindHashed(keys, from.size()), from.size()};
  }
  for (size_t i = 0; i < accumulators_.size(); ++i) {
    accumulators_[i]->Merge(*other.accumulators_[i], from, to);
  }
}

size_t Grouping::Seal() {
  if (!plan_.direct) hashed_keys_ = hashed_.Keys();
  for (size_t i = 0; i < accumulators_.size(); ++i) {
    if (plan_.inputs[i].argument)
      accumulators_[i]->Seal(plan_.aggregates[plan_.inputs[i].aggregate]);
  }
  return CeilDiv(group_count(), kBatchRows);
}

Batch Grouping::Result(size_t index) const {
  const std::vector<uint32_t> groups =
      Groups(index * kBatchRows, std::min(group_count(), (index + 1) * kBatchRows));
  if (groups.empty()) return {};

  Batch result = Batch{.columns = hashed_keys_}.Take(groups);
  if (plan_.numbering) {
    std::vector<uint64_t> numbers(groups.begin(), groups.end());
    if (!plan_.direct)
      std::copy_n(result.columns[0].values<uint64_t>(), groups.size(), numbers.begin());
    result.columns = plan_.numbering->Decode(std::move(numbers));
  }
  for (size_t i = 0; i < plan_.aggregates.size(); ++i) {
    result.columns.push_back(accumulators_[plan_.input_of[i]]->Finish(plan_.aggregates[i], groups));
  }
  return result;
}

size_t Grouping::bytes() const {
  size_t total = hashed_.bytes();
  for (const auto& accumulator : accumulators_) total += accumulator->bytes();
  return total;
}

}  // namespace colonnade
