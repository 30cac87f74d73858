#include "kernels/row_packing.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <ranges>

#include "scan/column_summary.h"
#include "types/map.h"

namespace colonnade {
namespace {

// Ranking one value takes about as long as sorting so many packed rows.
constexpr size_t kSortedPerRanked = 16;
// A span may cost this many more bits than a list would, since it is faster.
constexpr int kSpareSpanBits = 4;

// The keys, each once, and then the other columns.
std::vector<SortKey> EveryColumnAsKey(std::span<const SortKey> keys, size_t columns) {
  std::vector<SortKey> all;
  const auto add = [&](const SortKey& key) {
    if (std::ranges::find(all, key.column, &SortKey::column) == all.end()) all.push_back(key);
  };
  std::ranges::for_each(keys, add);
  for (size_t column = 0; column < columns; ++column) add({column});
  return all;
}

}  // namespace

RowPacking::Span::Span(int64_t min, int64_t max, bool may_be_null, const SortKey& key)
    : flip(key.descending ? ~uint64_t{0} : 0),
      offset((may_be_null && key.nulls_first ? 1 : 0) - ((key.descending ? max : min) ^ flip)) {
  if (may_be_null) null_rank = key.nulls_first ? 0 : static_cast<uint64_t>(max) - min + 1;
}

bool RowPacking::Rank(Field& field, const TableData& table, std::span<const Piece> pieces,
                      size_t max_listed) {
  // Numbering would merge the two zeros.
  const Type& type = field.value->type;
  if (type.physical() == Physical::kDouble || type.is_nested()) return false;
  const std::span one(&field.value, 1);
  const std::optional<size_t> listed = KeyNumbering::CostOf(one, table, pieces);
  if (!listed) return false;
  if (field.value->kind == Expr::Kind::kColumn) {
    const ColumnSummary summary = Summarise(table, field.value->id);
    const auto [min, max] = summary.bounds.value_or(ColumnSummary::Bounds{INT64_MIN, INT64_MAX});
    const uint64_t distance = static_cast<uint64_t>(max) - static_cast<uint64_t>(min);
    if (distance < INT64_MAX &&
        (*listed > max_listed || distance >> kSpareSpanBits <= summary.distinct)) {
      field.span.emplace(min, max, summary.may_have_nulls, field.key);
      field.bits = std::bit_width(distance + (summary.may_have_nulls ? 1 : 0));
      return true;
    }
  }
  if (*listed > max_listed) return false;
  const uint64_t count = field.numbering.emplace(one, table, pieces).size().value();
  if (count > max_listed) return false;

  std::vector<uint64_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  Vector labels(TypeId::kBigInt, count);
  std::ranges::copy(numbers, labels.mutable_values<uint64_t>());
  const SortKey key{0, field.key.descending, field.key.nulls_first};
  const Batch sorted = SortRows(
      {{field.numbering->Decode(std::move(numbers)).front(), labels}, count}, {&key, 1}, count);
  field.by_rank =
      count == 1 ? Vector::Repeat(type, sorted.columns[0].Get(0), kBatchRows) : sorted.columns[0];
  field.rank_of_number.resize(count);
  for (uint32_t rank = 0; rank < count; ++rank) {
    field.rank_of_number[sorted.columns[1].values<uint64_t>()[rank]] = rank;
  }
  field.bits = std::bit_width(count - 1);
  return true;
}

std::optional<RowPacking> RowPacking::Of(std::span<const ExprPtr> outputs,
                                         std::span<const SortKey> keys, const TableData& table,
                                         std::span<const Piece> pieces, size_t rows) {
  if (pieces.empty()) return std::nullopt;
  RowPacking packing;
  packing.column_count_ = outputs.size();
  const std::vector<SortKey> all = EveryColumnAsKey(keys, outputs.size());
  for (const SortKey& key : std::views::reverse(all)) {
    Field& field = packing.fields_.emplace_back(key, outputs[key.column]);
    if (!Rank(field, table, pieces, rows / kSortedPerRanked)) return std::nullopt;
    field.shift = field.bits == 0 ? 0 : packing.bits_;
    packing.bits_ += field.bits;
    if (packing.bits_ > 64) return std::nullopt;
  }
  return packing;
}

template <typename Word>
RowPacking::Packer<Word>::Packer(const RowPacking& packing, const PartColumns& part)
    : packing_(packing), part_(part.part()), places_(kBatchRows) {
  for (const Field& field : packing.fields_) values_.emplace_back(std::span(&field.value, 1), part);
}

template <typename Word>
void RowPacking::Packer<Word>::Pack(PartRows& rows, Word* out) {
  const size_t size = rows.size();
  std::fill_n(out, size, 0);
  for (size_t f = 0; f < values_.size(); ++f) {
    const Field& field = packing_.fields_[f];
    const auto add = [&](const auto& rank) {
      Fill(out, size, [=, shift = field.shift](size_t i) {
        return out[i] | static_cast<Word>(rank(i)) << shift;
      });
    };
    if (field.numbering) {
      field.numbering->Encode(part_, values_[f], rows, places_.data());
      add([ranks = field.rank_of_number.data(), places = places_.data()](size_t i) {
        return ranks[places[i]];
      });
      continue;
    }
    const Span& span = field.span.value();
    const Vector values = values_[f][0].ComputeFlat(rows);
    const auto rank = [flip = span.flip, offset = span.offset, in = values.values<uint64_t>()](
                          size_t i) { return (in[i] ^ flip) + offset; };
    if (const uint8_t* nulls = values.nulls()) {
      add([=, null_rank = span.null_rank.value_or(0)](size_t i) {
        return nulls[i] != 0 ? null_rank : rank(i);
      });
    } else {
      add(rank);
    }
  }
}

template <typename Word>
Batch RowPacking::Unpack(std::span<const Word> words) const {
  const size_t size = words.size();
  Batch batch{std::vector<Vector>(column_count_), size};
  std::vector<uint32_t> ranks(size);
  for (const Field& field : fields_) {
    const auto rank = [in = words.data(), shift = field.shift,
                       mask = static_cast<Word>((UInt128{1} << field.bits) - 1)](size_t i) {
      return in[i] >> shift & mask;
    };
    Vector& column = batch.columns[field.key.column];
    if (!field.span) {
      Fill(ranks.data(), size, rank);
      column = field.by_rank.Take(ranks);
      continue;
    }
    const Span& span = *field.span;
    column = Vector(field.value->type, size);
    Fill(column.mutable_values<uint64_t>(), size,
         [=, flip = span.flip, offset = span.offset](size_t i) {
           return (rank(i) - offset) ^ flip;
         });
    if (!span.null_rank) continue;
    Fill(column.mutable_nulls(), size,
         [=, null_rank = *span.null_rank](size_t i) { return rank(i) == null_rank; });
  }
  return batch;
}

template class RowPacking::Packer<uint32_t>;
template class RowPacking::Packer<uint64_t>;
template Batch RowPacking::Unpack(std::span<const uint32_t>) const;
template Batch RowPacking::Unpack(std::span<const uint64_t>) const;

}  // namespace colonnade
