#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "columns/value_index.h"
#include "scan/operand.h"

namespace colonnade {

// Numbers values that SQL holds distinct. A code's number is remembered while operands keep coming
// with the same dictionary, so each entry is hashed once.
class OperandIndex {
 public:
  explicit OperandIndex(const Type& type) : index_(type) {}

  void Intern(const Operand& operand, size_t rows, uint32_t* ids);
  // The same, for a caller that does not mind if values which no row holds are numbered too. Codes
  // then tend to be their own numbers, and are returned in place of `buffer`.
  const uint32_t* InternAny(const Operand& operand, size_t rows, uint32_t* buffer);
  // As ValueIndex's, for operands without codes.
  void Freeze() { index_.Freeze(); }

  size_t size() const { return index_.size(); }
  size_t bytes() const { return index_.bytes(); }
  Vector values() const { return index_.values(); }

 private:
  void InternFlat(const Vector& values, uint32_t* ids);
  // Returns whether it is a new one.
  bool UseDictionary(const Vector& dictionary);

  ValueIndex index_;
  Vector dictionary_;
  std::vector<uint32_t> id_of_code_;
  bool codes_are_ids_ = false;
};

// Numbers the distinct pairs of two numberings.
class PairIndex {
 public:
  // Replaces each of `left` by its pair's number.
  void Intern(uint32_t* left, const uint32_t* right, size_t rows);

  size_t size() const { return index_.size(); }
  size_t bytes() const { return index_.bytes(); }
  // Replaces each pair's number by its left half, and returns the right halves.
  std::vector<uint32_t> Split(std::span<uint32_t> ids) const;

 private:
  ValueIndex index_{TypeId::kBigInt};
};

// Numbers groups in order of first sight. Each key's values are numbered alone, and the numbers
// paired up key by key, so only fixed-width integers are hashed together. With no keys there is
// one group.
class GroupTable {
 public:
  explicit GroupTable(std::span<const Type> key_types);

  void Find(std::span<const Operand> keys, size_t rows, uint32_t* groups);

  size_t size() const;
  size_t bytes() const;
  // By group.
  std::vector<Vector> Keys() const;

 private:
  std::vector<OperandIndex> keys_;
  std::vector<PairIndex> pairs_;  // Pair i joins key i + 1 to the keys before it.
  std::vector<uint32_t> key_ids_;
};

}  // namespace colonnade
