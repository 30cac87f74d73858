#include "kernels/grouping.h"

#include <numeric>

namespace colonnade {
namespace {

std::vector<Type> TypesOf(std::span<const ExprPtr> exprs) {
  std::vector<Type> types;
  for (const ExprPtr& expr : exprs) types.push_back(expr->type);
  return types;
}

}  // namespace

Grouping::Grouping(std::span<const ExprPtr> keys, std::span<const Aggregate> aggregates)
    : groups_(TypesOf(keys)) {
  for (const Aggregate& aggregate : aggregates) {
    accumulators_.push_back(Accumulator::Make(aggregate));
    accumulators_.back()->Resize(groups_.size());
  }
}

std::span<const uint32_t> Grouping::Find(std::span<const Operand> keys, size_t rows) {
  found_.resize(rows);
  groups_.Find(keys, rows, found_.data());
  for (const auto& accumulator : accumulators_) accumulator->Resize(groups_.size());
  return found_;
}

void Grouping::Merge(const Grouping& other) {
  std::vector<Operand> keys;
  for (Vector& key : other.groups_.Keys()) keys.push_back({std::move(key)});
  std::vector<uint32_t> from(other.groups_.size());
  std::iota(from.begin(), from.end(), 0);
  const std::span<const uint32_t> to = Find(keys, from.size());
  for (size_t i = 0; i < accumulators_.size(); ++i) {
    accumulators_[i]->Merge(*other.accumulators_[i], from, to);
  }
}

Batch Grouping::Finish() const {
  Batch result{.columns = groups_.Keys(), .rows = groups_.size()};
  for (const auto& accumulator : accumulators_) result.columns.push_back(accumulator->Finish());
  return result;
}

size_t Grouping::bytes() const {
  size_t total = groups_.bytes();
  for (const auto& accumulator : accumulators_) total += accumulator->bytes();
  return total;
}

}  // namespace colonnade
