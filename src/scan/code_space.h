#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "scan/part_columns.h"

namespace colonnade {

class CodeSpace;

// Some rows of one part, read a column at a time. What is returned lasts until the rows change.
class PartRows {
 public:
  virtual ~PartRows() = default;

  virtual size_t size() const = 0;
  virtual const uint32_t* Codes(ColumnId column) = 0;
  virtual Vector Plain(ColumnId column, const Type& type) = 0;
  // Each row's number in `space`, which is below 2^32. It may use `buffer` to hold them.
  virtual const uint32_t* JointCodes(const CodeSpace& space, std::vector<uint32_t>& buffer);
};

// Numbers every combination of the codes of some columns, as digits number a mixed-radix integer.
// Whatever depends on those columns alone can then be an array, where it would be a hash table.
class CodeSpace {
 public:
  struct Digit {
    ColumnId column;
    uint32_t radix;
  };

  // Returns nothing if a column is not coded, or if there are more than `limit` combinations.
  static std::optional<CodeSpace> Of(std::span<const ColumnId> columns, const PartColumns& part,
                                     uint64_t limit);

  uint64_t size() const { return size_; }
  // The most significant first.
  std::span<const Digit> digits() const { return digits_; }

  // Writes each row's number. Code is uint32_t or uint64_t.
  template <typename Code>
  void Combine(PartRows& rows, Code* out) const;

 private:
  std::vector<Digit> digits_;
  uint64_t size_ = 1;
};

// Rows given as numbers in a code space. They have only its columns.
class CodeTuples final : public PartRows {
 public:
  CodeTuples(const CodeSpace& space, std::vector<uint64_t> numbers);

  size_t size() const override { return size_; }
  const uint32_t* Codes(ColumnId column) override;
  Vector Plain(ColumnId column, const Type& type) override;

 private:
  const CodeSpace& space_;
  size_t size_;
  std::vector<uint32_t> codes_;  // Digit by digit.
};

}  // namespace colonnade
