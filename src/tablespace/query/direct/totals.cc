#include "tablespace/query/direct/totals.h"

#include <cmath>

namespace colonnade::tablespace {
namespace {

// Decoding so many entries of a dictionary together costs about as much as decoding one alone.
constexpr size_t kEntriesPerRow = 8;
constexpr size_t kRowsWorthADictionary = 64;

}  // namespace

// Neumaier's form of compensated summation.
bool Totals::Sum::Add(double value) {
  const double next = real + value;
  lost += std::fabs(real) > std::fabs(value) ? (real - next) + value : (value - next) + real;
  real = next;
  ++count;
  return false;
}

Totals::Totals(const Term& term, const TableSchema& table)
    : term_(term), of_reals_(table.affinity(term.column) != Affinity::kInteger) {}

void Totals::Resize(size_t groups) {
  term_.aggregate >= Aggregate::kMin ? extremes_.resize(groups) : sums_.resize(groups);
}

template <typename T>
bool Totals::AddUp(TableScan& scan, const uint32_t* groups) {
  const ColumnReader& reader = scan.Read(term_.column);
  const BlockValues* coded = reader.coded();
  const size_t rows = scan.size();
  if (coded != nullptr && serial_ != scan.serial() && rows >= kRowsWorthADictionary &&
      coded->column().code_count() <= rows * kEntriesPerRow) {
    dictionary_ = coded->column().Dictionary(of_reals_ ? TypeId::kDouble : TypeId::kBigInt);
    serial_ = scan.serial();
  }
  Sum* sums = sums_.data();
  bool overflowed = false;
  if (coded != nullptr && serial_ == scan.serial()) {
    const T* values = dictionary_.values<T>();
    const uint32_t* codes = scan.Codes(*coded);
    const uint32_t null_code = coded->null_code();
    // A group's rows often lie together, and its sum then stays in registers.
    for (size_t i = 0; i < rows;) {
      const uint32_t group = groups[i];
      Sum sum = sums[group];
      for (; i < rows && groups[i] == group; ++i) {
        if (codes[i] != null_code) overflowed |= sum.Add(values[codes[i]]);
      }
      sums[group] = sum;
    }
    return !overflowed;
  }
  for (size_t i = 0; i < rows; ++i) {
    const Datum value = scan.At(reader, i);
    if (value.is_null()) continue;
    overflowed |=
        of_reals_ ? sums[groups[i]].Add(value.real()) : sums[groups[i]].Add(value.integer());
  }
  return !overflowed;
}

bool Totals::Add(TableScan& scan, const uint32_t* groups) {
  const size_t rows = scan.size();
  if (term_.aggregate == Aggregate::kCountRows && sums_.size() == 1) {
    sums_.front().count += static_cast<int64_t>(rows);
  } else if (term_.aggregate == Aggregate::kCountRows) {
    for (size_t i = 0; i < rows; ++i) ++sums_[groups[i]].count;
  } else if (term_.aggregate == Aggregate::kCount) {
    const ColumnReader& reader = scan.Read(term_.column);
    for (size_t i = 0; i < rows; ++i) sums_[groups[i]].count += !scan.At(reader, i).is_null();
  } else if (term_.aggregate >= Aggregate::kMin) {
    const ColumnReader& reader = scan.Read(term_.column);
    const bool least = term_.aggregate == Aggregate::kMin;
    for (size_t i = 0; i < rows; ++i) {
      const Datum value = scan.At(reader, i);
      Datum& best = extremes_[groups[i]];
      if (value.is_null()) continue;
      if (best.is_null() || (least ? Compare(value, best) : Compare(best, value)) < 0) best = value;
    }
  } else {
    return of_reals_ ? AddUp<double>(scan, groups) : AddUp<int64_t>(scan, groups);
  }
  return true;
}

Datum Totals::ValueOf(size_t group) const {
  if (term_.aggregate >= Aggregate::kMin) return extremes_[group];
  const Sum& sum = sums_[group];
  if (term_.aggregate <= Aggregate::kCount) return Datum::Integer(sum.count);
  if (sum.count == 0 && term_.aggregate != Aggregate::kTotal) return {};
  if (!of_reals_ && term_.aggregate == Aggregate::kSum) return Datum::Integer(sum.integer);
  const double total = !of_reals_                ? static_cast<double>(sum.integer)
                       : std::isfinite(sum.lost) ? sum.real + sum.lost
                                                 : sum.real;
  return Datum::Real(term_.aggregate == Aggregate::kAvg ? total / static_cast<double>(sum.count)
                                                        : total);
}

}  // namespace colonnade::tablespace
