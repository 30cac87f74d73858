#include "kernels/key_numbering.h"

#include <algorithm>
#include <ranges>

#include "scan/batch_reader.h"
#include "scan/column_summary.h"
#include "types/map.h"

namespace colonnade {
namespace {

std::vector<const TablePart*> PartsOf(std::span<const Piece> pieces) {
  std::vector<const TablePart*> parts;
  for (const Piece& piece : pieces) parts.push_back(piece.part);
  std::ranges::sort(parts);
  parts.erase(std::ranges::unique(parts).begin(), parts.end());
  return parts;
}

// Whether an expression of `columns` has the same lookup table in both parts.
bool SameDictionaries(std::span<const ColumnId> columns, const PartColumns& a,
                      const PartColumns& b) {
  return columns.size() == 1 && a.stored(columns[0]) != nullptr &&
         a.stored(columns[0])->HasDictionaryOf(*b.stored(columns[0]));
}

// Calls `visit(part, repeats)` for each part. It repeats the lookup table of the one before.
template <typename Visit>
void ForEachPart(const Expr& key, const TableData& table, std::span<const Piece> pieces,
                 const Visit& visit) {
  const std::vector<ColumnId> columns = ColumnsOf(key);
  const TablePart* previous = nullptr;
  for (const TablePart* part : PartsOf(pieces)) {
    const PartColumns current(table, *part);
    visit(current, previous != nullptr && SameDictionaries(columns, current, {table, *previous}));
    previous = part;
  }
}

size_t ListingCost(const Expr& key, const TableData& table, std::span<const Piece> pieces) {
  size_t cost = 0;
  ForEachPart(key, table, pieces, [&](const PartColumns& part, bool repeats) {
    if (repeats) return;
    const std::optional<CodeSpace> space = TabulationSpace(key, part);
    cost += space ? space->size() : part.rows();
  });
  return cost;
}

}  // namespace

std::optional<KeyNumbering::Range> KeyNumbering::RangeOf(const Expr& key, const TableData& table,
                                                         size_t listed) {
  // A short list is quickly made, and has no gaps.
  constexpr size_t kMinListed = size_t{1} << 14;
  constexpr size_t kMaxIntegersPerListed = 4;
  if (key.kind != Expr::Kind::kColumn || listed < kMinListed) return std::nullopt;
  const ColumnSummary summary = Summarise(table, key.id);
  if (!summary.bounds) return std::nullopt;
  const Int128 integers = Int128{summary.bounds->max} - summary.bounds->min + 1;
  if (integers > std::min<size_t>(kMaxIntegersPerListed * listed, INT32_MAX)) return std::nullopt;
  return Range{summary.bounds->min, static_cast<uint32_t>(integers), summary.may_have_nulls};
}

std::optional<size_t> KeyNumbering::CostOf(std::span<const ExprPtr> keys, const TableData& table,
                                           std::span<const Piece> pieces) {
  size_t cost = 0;
  for (const ExprPtr& key : keys) {
    if (AnyNode(*key, &Expr::is_volatile)) return std::nullopt;
    const size_t listed = ListingCost(*key, table, pieces);
    if (!RangeOf(*key, table, listed)) cost += listed;
  }
  return cost;
}

void KeyNumbering::List(const ExprPtr& expr, const TableData& table, std::span<const Piece> pieces,
                        Key& key) {
  std::shared_ptr<Translation> latest;
  ForEachPart(*expr, table, pieces, [&](const PartColumns& part, bool repeats) {
    if (repeats) {
      key.translations[&part.part()] = latest;
      return;
    }
    PartExpr prepared(expr, part);
    if (prepared.table() == nullptr) {
      const auto reader = std::make_unique<BatchReader>(part);
      CodeBuffer unused;
      for (size_t batch = 0; batch * kBatchRows < part.rows(); ++batch) {
        reader->MoveTo(batch, {});
        const Vector values = prepared.ComputeFlat(reader->whole_batch());
        key.list.Intern({values}, values.size(), unused.data());
      }
      return;
    }
    const Vector& values = prepared.table()->values;
    latest = std::make_shared<Translation>(std::vector<uint32_t>(values.size()));
    std::vector<uint32_t>& places = latest->places;
    key.list.Intern({values}, values.size(), places.data());
    if (std::ranges::equal(places, std::views::iota(places[0]) | std::views::take(places.size()))) {
      latest->offset = places[0];
    }
    key.translations[&part.part()] = latest;
  });
}

KeyNumbering::KeyNumbering(std::span<const ExprPtr> keys, const TableData& table,
                           std::span<const Piece> pieces) {
  for (size_t i = 0; i < keys.size(); ++i) {
    Key& key = keys_.emplace_back(i, OperandIndex(keys[i]->type));
    key.range = RangeOf(*keys[i], table, ListingCost(*keys[i], table, pieces));
    if (!key.range) List(keys[i], table, pieces, key);
    key.list.Freeze();
    const size_t radix = std::max<size_t>(key.radix(), 1);
    size_ = size_ && radix <= INT64_MAX / *size_ ? std::optional(*size_ * radix) : std::nullopt;
  }
  // With the longest list last, the frequent combinations of skewed data share cache lines.
  std::ranges::stable_sort(keys_, {}, &Key::radix);
}

void KeyNumbering::FindPlaces(const Range& range, const Vector& values, uint32_t* places) {
  const auto place = [in = values.values<uint64_t>(), min = static_cast<uint64_t>(range.min)](
                         size_t i) { return static_cast<uint32_t>(in[i] - min); };
  if (const uint8_t* nulls = values.nulls()) {
    Fill(places, values.size(),
         [=, last = range.integers](size_t i) { return nulls[i] != 0 ? last : place(i); });
  } else {
    Fill(places, values.size(), place);
  }
}

Vector KeyNumbering::ValuesAt(const Key& key, std::span<const uint32_t> places) {
  const Vector listed = key.list.values();
  if (!key.range) return listed.Take(places);
  Vector values(listed.type(), places.size());
  Fill(values.mutable_values<uint64_t>(), places.size(),
       [places, min = static_cast<uint64_t>(key.range->min)](size_t i) { return min + places[i]; });
  if (key.range->has_null) {
    Fill(values.mutable_nulls(), places.size(),
         [places, last = key.range->integers](size_t i) { return places[i] == last; });
  }
  return values;
}

template <typename Number>
void KeyNumbering::Encode(const TablePart& part, PartOutputs& keys, PartRows& rows,
                          Number* out) const {
  const size_t size = rows.size();
  if (keys_.empty()) std::fill_n(out, size, 0);
  std::vector<uint32_t> looked_up;
  for (const Key& key : keys_) {
    const auto append = [&](const auto& place) {
      if (&key == &keys_.front()) {
        Fill(out, size, place);
      } else {
        Fill(out, size, [=, radix = static_cast<Number>(key.radix())](size_t i) {
          return out[i] * radix + place(i);
        });
      }
    };
    const Operand& operand = keys[key.index].Compute(rows);
    const uint32_t* codes = operand.codes;
    std::optional<uint32_t> offset = 0;
    if (key.range && operand.first_of_run && operand.values.nulls() == nullptr) {
      offset = static_cast<uint32_t>(*operand.first_of_run - key.range->min);
    } else if (key.range) {
      looked_up.resize(size);
      FindPlaces(*key.range, operand.Flatten(size), looked_up.data());
      codes = looked_up.data();
    } else if (codes == nullptr) {
      looked_up.resize(size);
      key.list.Intern(operand, size, looked_up.data());
      codes = looked_up.data();
    } else {
      const Translation& translation = *key.translations.at(&part);
      offset = translation.offset;
      if (!offset)
        append([=, places = translation.places.data()](size_t i) { return places[codes[i]]; });
    }
    if (offset) append([codes, by = *offset](size_t i) { return codes[i] + by; });
  }
}

template void KeyNumbering::Encode(const TablePart&, PartOutputs&, PartRows&, uint32_t*) const;
template void KeyNumbering::Encode(const TablePart&, PartOutputs&, PartRows&, uint64_t*) const;

std::vector<Vector> KeyNumbering::Decode(std::vector<uint64_t> numbers) const {
  std::vector<Vector> columns(keys_.size());
  std::vector<uint32_t> places(numbers.size());
  for (const Key& key : std::views::reverse(keys_)) {
    const uint64_t radix = key.radix();
    const bool last = &key == &keys_.front();
    for (size_t i = 0; i < numbers.size(); ++i) {
      places[i] = static_cast<uint32_t>(last ? numbers[i] : numbers[i] % radix);
      if (!last) numbers[i] /= radix;
    }
    columns[key.index] = ValuesAt(key, places);
  }
  return columns;
}

}  // namespace colonnade
