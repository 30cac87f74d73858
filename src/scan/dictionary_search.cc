#include "scan/dictionary_search.h"

#include <algorithm>
#include <ranges>
#include <string_view>

#include "scan/value_ranges.h"

namespace colonnade {
namespace {

// Bisecting for a range costs as much as testing about this many entries.
constexpr size_t kEntriesPerRange = 32;

bool HasDictionaryOfStrings(const Column* column) {
  return column != nullptr && column->header().encoding == segment_format::Encoding::kDictionary &&
         column->header().physical == Physical::kBytes && !column->stores_integers();
}

}  // namespace

std::optional<FoundCodes> SearchDictionary(const ExprPtr& predicate, const PartColumns& part) {
  const std::vector<ColumnId> columns = ColumnsOf(*predicate);
  const Column* column = columns.size() == 1 ? part.stored(columns.front()) : nullptr;
  if (!HasDictionaryOfStrings(column)) return std::nullopt;
  const uint32_t size = column->header().distinct;
  const auto ranges = RangesOf(predicate, columns.front());
  if (!ranges || ranges->size() * kEntriesPerRange > size) return std::nullopt;

  const PlainBlock dictionary = column->dictionary_block();
  const auto entry = [&](uint32_t code) { return dictionary.At<std::string_view>(code); };
  const auto all = std::views::iota(uint32_t{0}, size);
  std::vector<uint32_t> codes;
  for (const ValueRange& range : *ranges) {
    const auto* low = std::get_if<std::string>(&range.low);
    const auto* high = std::get_if<std::string>(&range.high);
    const auto begin = low ? std::ranges::lower_bound(all, *low, std::less(), entry) : all.begin();
    const auto end =
        high ? std::ranges::upper_bound(begin, all.end(), *high, std::less(), entry) : all.end();
    if (codes.size() + (end - begin) > size / 2) return std::nullopt;
    std::ranges::copy(begin, end, std::back_inserter(codes));
  }

  Batch entries{.rows = codes.size()};
  const ExprPtr of_entries = Rewrite(predicate, [&](const ExprPtr& node) -> ExprPtr {
    if (node->kind != Expr::Kind::kColumn) return nullptr;
    if (entries.columns.empty()) entries.columns.push_back(column->Decode(codes, node->type));
    return MakeColumn(0, node->type);
  });
  return FoundCodes{std::move(codes), Evaluate(*of_entries, entries)};
}

}  // namespace colonnade
