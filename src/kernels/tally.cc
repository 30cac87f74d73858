#include "kernels/tally.h"

#include <algorithm>
#include <array>
#include <bit>

#include "base/error.h"
#include "kernels/histogram.h"
#include "types/map.h"

namespace colonnade {
namespace {

// A cell's term is a value plus kBias, which must be below kTermEnd. The count above the sum then
// overflows before the sum can reach it, and the carry is the signal to spill the cell.
constexpr unsigned kSumBits = 43;
constexpr uint64_t kOneRow = uint64_t{1} << kSumBits;
constexpr uint64_t kTermEnd = uint64_t{1} << (2 * kSumBits - 64);
constexpr int64_t kBias = kTermEnd / 2;

constexpr size_t kMaxCopiedGroups = 512;
// Beyond this many cells, most are not in the cache.
constexpr size_t kMaxCachedCells = size_t{1} << 19;

using CellBuffer = std::array<uint32_t, kBatchRows>;

bool IsSmall(int64_t value) { return static_cast<uint64_t>(value) + kBias < kTermEnd; }

}  // namespace

void Tally::Totals::Add(const Totals& other) {
  overflowed |= other.overflowed | __builtin_add_overflow(sum, other.sum, &sum);
  real_sum += other.real_sum;
  values += other.values;
  nulls += other.nulls;
}

Tally::Tally(bool sums, size_t fixed_groups)
    : sums_(sums),
      copy_bits_(fixed_groups > 0 && fixed_groups <= kMaxCopiedGroups ? std::countr_zero(kCopies)
                                                                      : 0),
      capacity_(std::max<size_t>(fixed_groups, 1)),
      half_(capacity_ << copy_bits_),
      cells_(Buffer<uint64_t>::Zeroed(half_)) {}

void Tally::Resize(size_t groups) {
  if (groups <= capacity_) return;
  const size_t capacity = std::max(groups, 2 * capacity_);
  Regrow(capacity << copy_bits_, has_nulls_);
  if (spilled_) {
    auto larger = Buffer<Totals>::Sparse(capacity);
    std::copy_n(spilled_.data(), capacity_, larger.data());
    spilled_ = std::move(larger);
  }
  capacity_ = capacity;
}

void Tally::AllowNulls() {
  if (!has_nulls_) Regrow(half_, /*has_nulls=*/true);
}

void Tally::Regrow(size_t half, bool has_nulls) {
  const auto regrow = [&]<typename T>(Buffer<T>& array) {
    if (!array) return;
    auto larger = Buffer<T>::Zeroed(has_nulls ? 2 * half : half);
    std::copy_n(array.data(), half_, larger.data());
    if (has_nulls_) std::copy_n(array.data() + half_, half_, larger.data() + half);
    array = std::move(larger);
  };
  regrow(cells_);
  regrow(real_sums_);
  regrow(large_sums_);
  half_ = half;
  has_nulls_ = has_nulls;
}

size_t Tally::bytes() const {
  const size_t arrays = 1 + (real_sums_ ? 1 : 0) + (large_sums_ ? 2 : 0);
  return arrays * cell_count() * sizeof(uint64_t) + (spilled_ ? capacity_ * sizeof(Totals) : 0);
}

Tally::Totals& Tally::Spilled(size_t group) {
  if (!spilled_) spilled_ = Buffer<Totals>::Sparse(capacity_);
  return spilled_[group];
}

Tally::Totals Tally::Unpack(size_t cell, uint64_t contents) const {
  const auto rows = static_cast<int64_t>(contents / kOneRow);
  if (cell >= half_) return {.nulls = rows};
  return {.sum = static_cast<int64_t>(contents % kOneRow) - rows * kBias, .values = rows};
}

// `contents` is what is left of the cell after its count carried.
[[gnu::noinline, gnu::cold]] void Tally::Spill(size_t cell, uint64_t contents) {
  Totals& totals = Spilled(cell % half_ >> copy_bits_);
  totals.Add(Unpack(cell, contents));
  // The carry stands for twice the rows of the count's top bit.
  for (int i = 0; i < 2; ++i) totals.Add(Unpack(cell, uint64_t{1} << 63));
  cells_[cell] = 0;
}

template <typename IsNull>
const uint32_t* Tally::Place(const GroupedRows& rows, bool any_null, IsNull is_null,
                             uint32_t* buffer) {
  static constexpr CellBuffer kOnlyGroup{};
  static constexpr auto kCopyOfRow = [] {
    CellBuffer copies{};
    for (uint32_t i = 0; i < kBatchRows; ++i) copies[i] = i % kCopies;
    return copies;
  }();
  const uint32_t* groups = rows.groups != nullptr ? rows.groups : kOnlyGroup.data();
  const uint32_t* copies = copy_bits_ > 0 ? kCopyOfRow.data() : kOnlyGroup.data();
  const auto cell_of = [=, bits = copy_bits_](size_t i) { return (groups[i] << bits) + copies[i]; };
  if (any_null) {
    AllowNulls();
    Fill(buffer, rows.size, [=, half = static_cast<uint32_t>(half_)](size_t i) {
      return cell_of(i) + (half & (0 - static_cast<uint32_t>(is_null(i))));
    });
  } else if (copy_bits_ > 0) {
    Fill(buffer, rows.size, cell_of);
  } else {
    return groups;
  }
  return buffer;
}

// `term` gives each row's addition to its cell.
template <typename Term>
void Tally::Scatter(const uint32_t* cells, size_t rows, Term term) {
  constexpr size_t kLookAhead = 24;
  uint64_t* contents = cells_.data();
  const auto add = [&](size_t i) {
    uint64_t& cell = contents[cells[i]];
    if (__builtin_add_overflow(cell, term(i), &cell)) [[unlikely]] {
      Spill(cells[i], cell);
    }
  };
  size_t i = 0;
  for (; half_ > kMaxCachedCells && i + kLookAhead < rows; ++i) {
    __builtin_prefetch(contents + cells[i + kLookAhead], 1);
    add(i);
  }
#pragma GCC unroll 8
  for (; i < rows; ++i) add(i);
}

void Tally::AddSelected(uint32_t group, const Selection& rows, size_t count, const Operand& run) {
  if (run.codes == nullptr) {
    Spilled(group).values += static_cast<int64_t>(count);
    return;
  }
  const auto last = static_cast<uint32_t>(run.values.size() - 1);
  // A part has under 2^21 codes, so a batch of them sums within 32 bits.
  const auto [code_sum, lasts] = rows.Total(run.codes, last);
  const uint32_t nulls = run.values.IsNull(last) ? lasts : 0;
  const auto values = static_cast<int64_t>(count - nulls);
  Spilled(group).Add({.sum = Int128{*run.first_of_run} * values + (code_sum - nulls * last),
                      .values = values,
                      .nulls = nulls});
}

void Tally::AddRun(const GroupedRows& rows, const Operand& run) {
  const uint32_t* codes = run.codes;
  const auto last = static_cast<uint32_t>(run.values.size() - 1);
  const int64_t first = *run.first_of_run;
  if (rows.groups == nullptr) {
    AddSelected(0, Selection::Between(0, rows.size), rows.size, run);
  } else if (IsSmall(first) && IsSmall(first + last)) {
    alignas(64) CellBuffer buffer;
    const auto is_null = [=](size_t i) { return codes[i] == last; };
    Scatter(Place(rows, run.values.IsNull(last), is_null, buffer.data()), rows.size,
            [codes, base = kOneRow + kBias + first](size_t i) { return base + codes[i]; });
  } else {
    AddFlat(rows, run.Flatten(rows.size));
  }
}

void Tally::AddFlat(const GroupedRows& rows, const Vector& values) {
  const uint8_t* nulls = values.nulls();
  alignas(64) CellBuffer buffer;
  const uint32_t* cells =
      Place(rows, nulls != nullptr, [=](size_t i) { return nulls[i]; }, buffer.data());
  const auto* integers = values.values<int64_t>();
  if (sums_ && values.type().physical() == Physical::kInt &&
      OrOfRows(rows.size, [=](size_t i) { return static_cast<uint64_t>(integers[i]) + kBias; }) /
              kTermEnd ==
          0) {
    Scatter(cells, rows.size, [=](size_t i) { return kOneRow + kBias + integers[i]; });
    return;
  }
  if (!sums_) {
    Scatter(cells, rows.size, [](size_t) { return kOneRow + kBias; });
  } else if (values.type().physical() == Physical::kDouble) {
    if (!real_sums_) real_sums_ = Buffer<double>::Zeroed(cell_count());
    Scatter(cells, rows.size,
            [=, sums = real_sums_.data(), reals = values.values<double>()](size_t i) {
              sums[cells[i]] += reals[i];
              return kOneRow + kBias;
            });
  } else {
    if (!large_sums_) large_sums_ = Buffer<Int128>::Zeroed(cell_count());
    WithExact(values.type(), [&]<typename T>(T) {
      Scatter(cells, rows.size,
              [=, this, sums = large_sums_.data(), terms = values.values<T>()](size_t i) {
                Int128& sum = sums[cells[i]];
                if (__builtin_add_overflow(sum, Int128{terms[i]}, &sum) && cells[i] < half_)
                    [[unlikely]] {
                  Spilled(cells[i] >> copy_bits_).overflowed = true;
                }
                return kOneRow + kBias;
              });
    });
  }
}

void Tally::AddExactly(const GroupedRows& rows, const Operand& operand) {
  const Vector& vector = operand.values;
  Totals* spilled = &Spilled(0);
  const auto add = [&]<typename T>(const T* values) {
    rows.ForEach(
        operand.codes, [=, nulls = vector.nulls()](uint32_t group, uint32_t weight, size_t place) {
          Totals& totals = spilled[group];
          const bool is_null = nulls != nullptr && nulls[place] != 0;
          (is_null ? totals.nulls : totals.values) += weight;
          if (is_null || values == nullptr) return;
          if constexpr (std::is_same_v<T, double>) {
            totals.real_sum += values[place] * weight;
          } else if constexpr (std::is_same_v<T, int64_t>) {
            totals.sum += Int128{values[place]} * weight;
          } else {
            Totals term{};
            term.overflowed = __builtin_mul_overflow(values[place], Int128{weight}, &term.sum);
            totals.Add(term);
          }
        });
  };
  if (!sums_ || vector.type().physical() == Physical::kInt) {
    add(sums_ ? vector.values<int64_t>() : nullptr);
  } else if (vector.type().physical() == Physical::kDouble) {
    add(vector.values<double>());
  } else {
    add(vector.values<Int128>());
  }
}

void Tally::Add(const GroupedRows& rows, const Operand& values) {
  if (rows.size == 0) return;
  if (rows.weights != nullptr) {
    AddExactly(rows, values);
  } else if (values.first_of_run) {
    AddRun(rows, values);
  } else if (!sums_ && values.values.nulls() == nullptr && rows.groups == nullptr) {
    Spilled(0).values += static_cast<int64_t>(rows.size);
  } else {
    AddFlat(rows, values.Flatten(rows.size));
  }
}

inline Tally::Totals Tally::TotalsOf(size_t group) const {
  if (IsPlain()) {
    Totals plain = Unpack(group, cells_[group]);
    if (has_nulls_) plain.nulls = static_cast<int64_t>(cells_[half_ + group] / kOneRow);
    return plain;
  }
  Totals totals = spilled_ ? spilled_[group] : Totals{};
  for (size_t cell = group << copy_bits_; cell < (group + 1) << copy_bits_; ++cell) {
    const Totals packed = Unpack(cell, cells_[cell]);
    totals.values += packed.values;
    totals.overflowed |= __builtin_add_overflow(totals.sum, packed.sum, &totals.sum);
    if (large_sums_) totals.Add({.sum = large_sums_[cell]});
    if (real_sums_) totals.real_sum += real_sums_[cell];
    if (has_nulls_) totals.nulls += static_cast<int64_t>(cells_[half_ + cell] / kOneRow);
  }
  return totals;
}

// If neither count carries, no sum can either.
inline bool Tally::TryToMergeCells(const Tally& theirs, size_t from, size_t to) {
  uint64_t values = 0;
  uint64_t nulls = 0;
  if (__builtin_add_overflow(cells_[to], theirs.cells_[from], &values) ||
      (theirs.has_nulls_ &&
       __builtin_add_overflow(cells_[half_ + to], theirs.cells_[theirs.half_ + from], &nulls))) {
    return false;
  }
  cells_[to] = values;
  if (nulls != 0) cells_[half_ + to] = nulls;
  return true;
}

void Tally::Merge(Accumulator& other, std::span<const uint32_t> from,
                  std::span<const uint32_t> to) {
  const auto& theirs = static_cast<const Tally&>(other);
  if (theirs.real_sums_ && !real_sums_) real_sums_ = Buffer<double>::Zeroed(cell_count());
  if (theirs.has_nulls_) AllowNulls();
  for (size_t i = 0; i < from.size(); ++i) {
    if (theirs.IsPlain() && TryToMergeCells(theirs, from[i], to[i] << copy_bits_)) continue;
    // Cells are added to cells where they fit, so that a large table makes no further array.
    Totals totals = theirs.TotalsOf(from[i]);
    const size_t cell = to[i] << copy_bits_;
    const auto terms =
        static_cast<Int128>(static_cast<UInt128>(totals.sum) + UInt128{kBias} * totals.values);
    const uint64_t rows_held =
        std::max(cells_[cell], has_nulls_ ? cells_[half_ + cell] : 0) / kOneRow;
    if (theirs.spilled_ || totals.overflowed || terms < 0 ||
        terms > Int128{totals.values} * (kTermEnd - 1) ||
        rows_held + totals.values + totals.nulls > UINT64_MAX / kOneRow) {
      Spilled(to[i]).Add(totals);
      continue;
    }
    cells_[cell] += totals.values * kOneRow + static_cast<uint64_t>(terms);
    if (totals.nulls > 0) cells_[half_ + cell] += totals.nulls * kOneRow;
    if (theirs.real_sums_) real_sums_[cell] += totals.real_sum;
  }
}

std::vector<uint32_t> Tally::Occupied(size_t begin, size_t end) const {
  std::vector<uint32_t> occupied(end - begin + 1);
  const uint64_t* values = cells_.data();
  const uint64_t* nulls = has_nulls_ ? values + half_ : values;
  const bool only_cells = copy_bits_ == 0 && !spilled_;
  size_t count = 0;
  for (size_t group = begin; group < end; ++group) {
    occupied[count] = static_cast<uint32_t>(group);
    if (only_cells) {
      count += (values[group] | nulls[group]) != 0 ? 1 : 0;
    } else {
      const Totals totals = TotalsOf(group);
      count += totals.values + totals.nulls > 0 ? 1 : 0;
    }
  }
  occupied.resize(count);
  return occupied;
}

Vector Tally::Finish(const Aggregate& aggregate, std::span<const uint32_t> groups) {
  Vector result(aggregate.type, groups.size());
  if (aggregate.name == "count") {
    for (size_t i = 0; i < groups.size(); ++i) {
      const Totals totals = TotalsOf(groups[i]);
      result.mutable_values<int64_t>()[i] =
          totals.values + (aggregate.args.empty() ? totals.nulls : 0);
    }
    return result;
  }
  uint8_t* nulls = result.mutable_nulls();
  const bool real = aggregate.type.physical() == Physical::kDouble;
  for (size_t i = 0; i < groups.size(); ++i) {
    const Totals totals = TotalsOf(groups[i]);
    if (totals.overflowed) Fail(ErrorCode::kInvalid, "A sum of decimals overflows 38 digits");
    nulls[i] = totals.values == 0 ? 1 : 0;
    if (real) {
      // A run of whole numbers was summed as integers, though its type is DOUBLE.
      result.mutable_values<double>()[i] = totals.real_sum + static_cast<double>(totals.sum);
    } else {
      result.mutable_values<Int128>()[i] = totals.sum;
    }
  }
  return result;
}

}  // namespace colonnade
