#include "scan/code_space.h"

#include <algorithm>
#include <stdexcept>

#include "base/vectorise.h"

namespace colonnade {

const uint32_t* PartRows::JointCodes(const CodeSpace& space, std::vector<uint32_t>& buffer) {
  if (space.digits().size() == 1) return Codes(space.digits().front().column);
  // Batch kernels read a whole batch, however few rows it has.
  buffer.resize(std::max({buffer.size(), size(), kBatchRows}));
  space.Combine(*this, buffer.data());
  return buffer.data();
}

std::optional<CodeSpace> CodeSpace::Of(std::span<const ColumnId> columns, const PartColumns& part,
                                       uint64_t limit) {
  CodeSpace space;
  for (const ColumnId column : columns) {
    if (!part.coded(column) || part.code_count(column) > limit / space.size_) return std::nullopt;
    space.digits_.push_back({column, static_cast<uint32_t>(part.code_count(column))});
    space.size_ *= part.code_count(column);
  }
  // With the longest digit last, the frequent combinations of skewed data share cache lines.
  std::ranges::stable_sort(space.digits_, {}, &Digit::radix);
  return space;
}

template <typename Code>
void CodeSpace::Combine(PartRows& rows, Code* out) const {
  const size_t count = rows.size();
  if (digits_.size() < 2) {
    if (digits_.empty()) {
      std::fill_n(out, count, 0);
    } else {
      std::copy_n(rows.Codes(digits_.front().column), count, out);
    }
    return;
  }
  const auto append_digit = [&](const auto* high, const Digit& digit) {
    Vectorised([=, low = rows.Codes(digit.column), radix = Code{digit.radix}] {
#pragma GCC ivdep
#pragma GCC unroll 4
      for (size_t i = 0; i < count; ++i) out[i] = high[i] * radix + low[i];
    });
  };
  append_digit(rows.Codes(digits_[0].column), digits_[1]);
  for (const Digit& digit : digits().subspan(2)) append_digit(out, digit);
}

template void CodeSpace::Combine(PartRows&, uint32_t*) const;
template void CodeSpace::Combine(PartRows&, uint64_t*) const;

CodeTuples::CodeTuples(const CodeSpace& space, std::vector<uint64_t> numbers)
    : space_(space), size_(numbers.size()), codes_(size_ * space.digits().size()) {
  for (size_t digit = space.digits().size(); digit-- > 1;) {
    const uint64_t radix = space.digits()[digit].radix;
    for (size_t i = 0; i < size_; ++i) {
      codes_[digit * size_ + i] = static_cast<uint32_t>(numbers[i] % radix);
      numbers[i] /= radix;
    }
  }
  if (!space.digits().empty()) std::ranges::copy(numbers, codes_.begin());
}

const uint32_t* CodeTuples::Codes(ColumnId column) {
  const auto digits = space_.digits();
  const auto digit = std::ranges::find(digits, column, &CodeSpace::Digit::column);
  return codes_.data() + static_cast<size_t>(digit - digits.begin()) * size_;
}

Vector CodeTuples::Plain(ColumnId /*column*/, const Type& /*type*/) {
  throw std::logic_error("A code space has no plain columns");
}

}  // namespace colonnade
