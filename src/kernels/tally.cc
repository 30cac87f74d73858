#include "kernels/tally.h"

#include <array>
#include <bit>

#include "base/vectorise.h"

namespace colonnade {
namespace {

// Copies are worth their cache space up to these sizes.
constexpr size_t kMaxCopiedBins = 2048;
constexpr size_t kMaxCopiedCells = 512;

constexpr uint64_t kOneRow = uint64_t{1} << 32;

}  // namespace

Histogram::Histogram(CodeSpace space)
    : space_(std::move(space)),
      copy_stride_(space_.size() <= kMaxCopiedBins ? space_.size() : 0),
      counts_(space_.size() + (kCopies - 1) * copy_stride_) {}

void Histogram::Add(PartRows& rows) {
  const size_t size = rows.size();
  if (space_.size() == 1) {
    counts_.front() += static_cast<uint32_t>(size);
    return;
  }
  const uint32_t* codes = rows.JointCodes(space_, joint_codes_);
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

Tally::Tally(PartExpr* argument, bool of_doubles, size_t slots)
    : argument_(argument),
      of_doubles_(of_doubles),
      copies_(slots > 0 && slots <= kMaxCopiedCells ? kCopies : 1),
      cells_(slots * copies_) {
  if (argument == nullptr || argument->table() == nullptr) return;
  const Vector& table = argument->table()->values;
  term_of_code_.resize(table.size(), {.counts = kOneRow});
  for (size_t code = 0; code < table.size(); ++code) {
    if (table.IsNull(code)) continue;
    term_of_code_[code] = {of_doubles ? std::bit_cast<int64_t>(table.values<double>()[code])
                                      : table.values<int64_t>()[code],
                           kOneRow + 1};
  }
}

void Tally::Resize(size_t slots) { cells_.resize(slots * copies_); }

template <typename T>
[[gnu::always_inline]] inline void Tally::AddToCell(Cell* cells, size_t index, Cell term) {
  Cell& cell = cells[index];
  cell.counts += term.counts;
  if constexpr (std::is_same_v<T, double>) {
    cell.sum =
        std::bit_cast<int64_t>(std::bit_cast<double>(cell.sum) + std::bit_cast<double>(term.sum));
  } else if (__builtin_add_overflow(cell.sum, term.sum, &cell.sum)) [[unlikely]] {
    NoteWrap(index, term.sum < 0 ? -1 : 1);
  }
}

[[gnu::noinline, gnu::cold]] void Tally::NoteWrap(size_t index, int32_t direction) {
  wraps_.resize(cells_.size());
  wraps_[index] += direction;
}

template <typename T, typename Term>
void Tally::Scatter(const uint32_t* slots, size_t rows, Term term) {
  static constexpr std::array<uint32_t, kBatchRows> kOnlySlot{};
  if (slots == nullptr) slots = kOnlySlot.data();
  Cell* cells = cells_.data();
  size_t i = 0;
  for (; copies_ == kCopies && i + kCopies <= rows; i += kCopies) {
#pragma GCC unroll 4
    for (size_t k = 0; k < kCopies; ++k)
      AddToCell<T>(cells, slots[i + k] * kCopies + k, term(i + k));
  }
  const size_t copies = copies_;
#pragma GCC unroll 4
  for (; i < rows; ++i) AddToCell<T>(cells, slots[i] * copies, term(i));
}

void Tally::AddRunOfCodes(const LookupTable& table, const uint32_t* codes, size_t rows) {
  const auto last = static_cast<uint32_t>(table.values.size() - 1);
  // A part has at most 2^21 codes, so a batch of them sums within 32 bits.
  const auto [code_sum, lasts] = Vectorised([=] {
    uint32_t sum = 0;
    uint32_t matches = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < rows; ++i) {
      sum += codes[i];
      matches += codes[i] == last ? 1 : 0;
    }
    return std::pair(sum, matches);
  });
  const uint32_t nulls = table.values.IsNull(last) ? lasts : 0;
  const auto values = static_cast<int64_t>(rows - nulls);
  const int64_t sum = *table.first_of_run * values + (code_sum - nulls * last);
  const uint64_t counts = rows * kOneRow + values;
  if (of_doubles_) {
    AddToCell<double>(cells_.data(), 0, {std::bit_cast<int64_t>(static_cast<double>(sum)), counts});
  } else {
    AddToCell<int64_t>(cells_.data(), 0, {sum, counts});
  }
}

template <typename T>
void Tally::AddAs(PartRows& rows, const uint32_t* slots) {
  const Operand operand = argument_->Compute(rows);
  const size_t size = rows.size();
  const T* values = operand.values.values<T>();
  const uint8_t* nulls = operand.values.nulls();
  if (operand.codes != nullptr && slots == nullptr && argument_->table()->first_of_run) {
    AddRunOfCodes(*argument_->table(), operand.codes, size);
  } else if (operand.codes != nullptr) {
    Scatter<T>(slots, size, [terms = term_of_code_.data(), codes = operand.codes](size_t i) {
      return terms[codes[i]];
    });
  } else if (nulls != nullptr) {
    Scatter<T>(slots, size, [=](size_t i) {
      const int64_t keep = int64_t{nulls[i]} - 1;
      return Cell{std::bit_cast<int64_t>(values[i]) & keep, kOneRow - keep};
    });
  } else {
    Scatter<T>(slots, size,
               [=](size_t i) { return Cell{std::bit_cast<int64_t>(values[i]), kOneRow + 1}; });
  }
}

void Tally::Add(PartRows& rows, const uint32_t* slots) {
  if (argument_ == nullptr && slots == nullptr) {
    cells_.front().counts += rows.size() * kOneRow;
  } else if (argument_ == nullptr) {
    Scatter<int64_t>(slots, rows.size(), [](size_t) { return Cell{.counts = kOneRow}; });
  } else if (of_doubles_) {
    AddAs<double>(rows, slots);
  } else {
    AddAs<int64_t>(rows, slots);
  }
}

std::vector<uint32_t> Tally::OccupiedSlots() const {
  const size_t slots = cells_.size() / copies_;
  std::vector<uint32_t> occupied(slots + 1);
  size_t count = 0;
  for (uint32_t slot = 0; slot < slots; ++slot) {
    uint64_t counts = 0;
    for (size_t copy = 0; copy < copies_; ++copy) counts |= cells_[slot * copies_ + copy].counts;
    occupied[count] = slot;
    count += counts != 0 ? 1 : 0;
  }
  occupied.resize(count);
  return occupied;
}

Tally::Totals Tally::Finish(std::span<const uint32_t> slots) const {
  const Type type = of_doubles_ ? TypeId::kDouble : Type::Decimal(Type::kMaxPrecision, 0);
  Totals totals{.rows = std::vector<uint32_t>(slots.size()),
                .values = std::vector<uint32_t>(slots.size()),
                .sums = Vector(type, slots.size())};
  uint8_t* nulls = totals.sums.mutable_nulls();
  for (size_t i = 0; i < slots.size(); ++i) {
    uint64_t counts = 0;
    double real_sum = 0;
    Int128 exact_sum = 0;
    for (size_t index = slots[i] * copies_; index < (slots[i] + 1) * copies_; ++index) {
      counts += cells_[index].counts;
      if (of_doubles_) real_sum += std::bit_cast<double>(cells_[index].sum);
      exact_sum += cells_[index].sum;
      if (index < wraps_.size()) exact_sum += wraps_[index] * (Int128{1} << 64);
    }
    totals.rows[i] = static_cast<uint32_t>(counts / kOneRow);
    totals.values[i] = static_cast<uint32_t>(counts);
    nulls[i] = totals.values[i] == 0 ? 1 : 0;
    if (of_doubles_) {
      totals.sums.mutable_values<double>()[i] = real_sum;
    } else {
      totals.sums.mutable_values<Int128>()[i] = exact_sum;
    }
  }
  return totals;
}

}  // namespace colonnade
