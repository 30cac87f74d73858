#include "kernels/group_table.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <ranges>

namespace colonnade {
namespace {

constexpr uint32_t kUnseen = std::numeric_limits<uint32_t>::max();
// A larger dictionary may cost more to number than the rows that use it.
constexpr size_t kMaxNumberedAtOnce = size_t{1} << 16;

}  // namespace

void OperandIndex::InternFlat(const Vector& values, uint32_t* ids) {
  if (values.type().physical() != Physical::kDouble) {
    index_.Intern(values, ids);
    return;
  }
  // The index goes by bits, but all NaNs are one group, and so are both zeros.
  Vector canonical(values.type(), values.size());
  std::transform(values.values<double>(), values.values<double>() + values.size(),
                 canonical.mutable_values<double>(), [](double value) {
                   return value != value ? std::numeric_limits<double>::quiet_NaN() : value + 0.0;
                 });
  canonical.AddNulls(values);
  index_.Intern(canonical, ids);
}

bool OperandIndex::UseDictionary(const Vector& dictionary) {
  // Holding the dictionary ensures that no other one has its address.
  if (dictionary_.values<std::byte>() == dictionary.values<std::byte>()) return false;
  dictionary_ = dictionary;
  id_of_code_.assign(dictionary_.size(), kUnseen);
  codes_are_ids_ = false;
  return true;
}

const uint32_t* OperandIndex::InternAny(const Operand& operand, size_t rows, uint32_t* buffer) {
  if (operand.codes != nullptr && UseDictionary(operand.values) &&
      dictionary_.size() <= kMaxNumberedAtOnce) {
    InternFlat(dictionary_, id_of_code_.data());
    codes_are_ids_ =
        std::ranges::equal(id_of_code_, std::views::iota(size_t{0}, id_of_code_.size()));
  }
  if (operand.codes != nullptr && codes_are_ids_) return operand.codes;
  Intern(operand, rows, buffer);
  return buffer;
}

void OperandIndex::Intern(const Operand& operand, size_t rows, uint32_t* ids) {
  const uint32_t* codes = operand.codes;
  if (codes == nullptr) {
    InternFlat(operand.values, ids);
    return;
  }
  UseDictionary(operand.values);
  uint32_t* id_of_code = id_of_code_.data();
  uint32_t highest = 0;
#pragma GCC unroll 4
  for (size_t i = 0; i < rows; ++i) highest |= ids[i] = id_of_code[codes[i]];
  if (highest != kUnseen) return;

  std::vector<uint32_t> unseen;
  for (size_t i = 0; i < rows; ++i) {
    if (id_of_code[codes[i]] != kUnseen) continue;
    id_of_code[codes[i]] = 0;
    unseen.push_back(codes[i]);
  }
  InternFlat(dictionary_.Take(unseen), ids);
  for (size_t i = 0; i < unseen.size(); ++i) id_of_code[unseen[i]] = ids[i];
  for (size_t i = 0; i < rows; ++i) ids[i] = id_of_code[codes[i]];
}

void PairIndex::Intern(uint32_t* left, const uint32_t* right, size_t rows) {
  Vector pairs(TypeId::kBigInt, rows);
  auto* packed = pairs.mutable_values<uint64_t>();
  for (size_t i = 0; i < rows; ++i) packed[i] = uint64_t{left[i]} << 32 | right[i];
  index_.Intern(pairs, left);
}

std::vector<uint32_t> PairIndex::Split(std::span<uint32_t> ids) const {
  const Vector pairs = index_.values();
  std::vector<uint32_t> right(ids.size());
  for (size_t i = 0; i < ids.size(); ++i) {
    const uint64_t pair = pairs.values<uint64_t>()[ids[i]];
    right[i] = static_cast<uint32_t>(pair);
    ids[i] = static_cast<uint32_t>(pair >> 32);
  }
  return right;
}

GroupTable::GroupTable(std::span<const Type> key_types)
    : keys_(key_types.begin(), key_types.end()), pairs_(std::max<size_t>(keys_.size(), 1) - 1) {}

void GroupTable::Find(std::span<const Operand> keys, size_t rows, uint32_t* groups) {
  if (keys.empty()) {
    std::fill_n(groups, rows, 0);
    return;
  }
  keys_.front().Intern(keys.front(), rows, groups);
  for (size_t i = 0; i < pairs_.size(); ++i) {
    key_ids_.resize(std::max(key_ids_.size(), rows));
    keys_[i + 1].Intern(keys[i + 1], rows, key_ids_.data());
    pairs_[i].Intern(groups, key_ids_.data(), rows);
  }
}

size_t GroupTable::size() const {
  if (keys_.empty()) return 1;
  return pairs_.empty() ? keys_.front().size() : pairs_.back().size();
}

size_t GroupTable::bytes() const {
  size_t total = 0;
  for (const OperandIndex& key : keys_) total += key.bytes();
  for (const PairIndex& pair : pairs_) total += pair.bytes();
  return total;
}

std::vector<Vector> GroupTable::Keys() const {
  std::vector<Vector> columns(keys_.size());
  if (keys_.empty()) return columns;
  std::vector<uint32_t> ids(size());
  std::iota(ids.begin(), ids.end(), 0);
  for (size_t i = pairs_.size(); i > 0; --i) {
    columns[i] = keys_[i].values().Take(pairs_[i - 1].Split(ids));
  }
  columns.front() = keys_.front().values().Take(ids);
  return columns;
}

}  // namespace colonnade
