#include "kernels/histogram.h"

#include <algorithm>
#include <array>

namespace colonnade {
namespace {

constexpr size_t kMaxCopiedBins = 2048;

}  // namespace

Histogram::Histogram(CodeSpace space)
    : space_(std::move(space)),
      copy_stride_(space_.size() <= kMaxCopiedBins ? space_.size() + 1 : 0),
      counts_(space_.size() + 1 + (kCopies - 1) * copy_stride_),
      joint_codes_(CodeBuffer::kSize) {}

void Histogram::Add(BatchReader& rows) {
  if (space_.size() == 1) {
    counts_.front() += static_cast<uint32_t>(rows.size());
    return;
  }
  PartRows& counted = rows.nearly_full() ? rows.whole_batch() : rows;
  const size_t size = counted.size();
  const uint32_t* codes = counted.JointCodes(space_, joint_codes_);
  if (size != rows.size()) {
    rows.selection().ReplaceOthers(codes, static_cast<uint32_t>(space_.size()),
                                   joint_codes_.data());
    codes = joint_codes_.data();
  }
  std::array<uint32_t*, kCopies> copies;
  for (size_t copy = 0; copy < kCopies; ++copy) copies[copy] = &counts_[copy * copy_stride_];
  size_t i = 0;
  for (; i + 2 * kCopies <= size; i += 2 * kCopies) {
#pragma GCC unroll 8
    for (size_t k = 0; k < 2 * kCopies; ++k) ++copies[k % kCopies][codes[i + k]];
  }
  for (; i < size; ++i) ++copies[0][codes[i]];
}

Histogram::Bins Histogram::Finish() {
  for (size_t copy = 1; copy < kCopies; ++copy) {
    for (size_t i = 0; i < copy_stride_; ++i) counts_[i] += counts_[copy * copy_stride_ + i];
  }
  const std::span counts(counts_.data(), space_.size());
  const size_t occupied = counts.size() - std::ranges::count(counts, 0U);
  // One spare entry lets the loop write first and advance after, with no branch.
  Bins bins{std::vector<uint64_t>(occupied + 1), std::vector<uint32_t>(occupied + 1)};
  for (size_t i = 0, next = 0; i < counts.size(); ++i) {
    bins.numbers[next] = i;
    bins.counts[next] = counts[i];
    next += counts[i] != 0 ? 1 : 0;
  }
  bins.numbers.pop_back();
  bins.counts.pop_back();
  return bins;
}

}  // namespace colonnade
