#include "tablespace/generate/descriptor/column_lists.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "load/input_file.h"
#include "sql/parse/names.h"
#include "types/number.h"

namespace colonnade::tablespace::generate {
namespace {

constexpr std::array<std::pair<std::string_view, TypeId>, 6> kSchemaTypes = {{
    {"int", TypeId::kInt},
    {"long", TypeId::kBigInt},
    {"float", TypeId::kFloat},
    {"double", TypeId::kDouble},
    {"boolean", TypeId::kBoolean},
    {"string", TypeId::kString},
}};

// The two sides of each `name:word`.
std::vector<std::pair<std::string_view, std::string_view>> SplitPairs(std::string_view text) {
  std::vector<std::pair<std::string_view, std::string_view>> pairs;
  for (const std::string_view item : absl::StrSplit(text, ',', absl::SkipWhitespace())) {
    const size_t colon = std::min(item.find(':'), item.size());
    pairs.emplace_back(TrimBlanks(item.substr(0, colon)),
                       TrimBlanks(item.substr(std::min(colon + 1, item.size()))));
  }
  return pairs;
}

TypeId NearestType(const Field& column) {
  const Type& type = column.type;
  if (type.id == TypeId::kBinary) {
    Fail(ErrorCode::kUnsupported,
         "The column {} is BINARY, which a tablespace lacks. Give a schema that leaves it out or "
         "calls it a string, or read it through base64() in a query",
         column.name);
  }
  if (type.id == TypeId::kDecimal) {
    const bool is_whole = type.scale == 0 && type.precision <= Type::kMaxNarrowPrecision;
    return is_whole ? TypeId::kBigInt : TypeId::kDouble;
  }
  if (type.is_integer()) return std::max(type.id, TypeId::kInt);
  return type.is_numeric() || type.id == TypeId::kBoolean ? type.id : TypeId::kString;
}

}  // namespace

std::vector<Field> ParseSchema(std::string_view text) {
  std::vector<Field> columns;
  for (auto [name, word] : SplitPairs(text)) {
    // Pangool's mark for a column that may be NULL, as all may.
    if (word.ends_with('?')) word.remove_suffix(1);
    const auto* type = std::ranges::find_if(
        kSchemaTypes, [word](const auto& known) { return SameName(known.first, word); });
    if (name.empty() || type == kSchemaTypes.end()) {
      Fail(ErrorCode::kInvalid,
           "The schema has '{}:{}'. Write a name, a colon, and one of int, long, float, double, "
           "boolean and string",
           name, word);
    }
    columns.push_back({std::string(name), type->second});
  }
  return columns;
}

std::vector<Field> InferSchema(std::span<const Field> columns) {
  std::vector<Field> inferred;
  for (const Field& column : columns) inferred.push_back({column.name, NearestType(column)});
  return inferred;
}

size_t PlaceOfColumn(std::string_view name, std::span<const Field> columns) {
  for (size_t i = 0; i < columns.size(); ++i) {
    if (SameName(columns[i].name, name)) return i;
  }
  std::vector<std::string> names;
  for (const Field& column : columns) names.push_back(column.name);
  Fail(ErrorCode::kInvalid, "There is no column {}{}", QuoteExcerpt(name), DidYouMean(name, names));
}

std::vector<size_t> ParseColumns(std::string_view text, std::span<const Field> columns) {
  std::vector<size_t> places;
  for (const std::string_view name : absl::StrSplit(text, ',')) {
    places.push_back(PlaceOfColumn(TrimBlanks(name), columns));
  }
  return places;
}

std::vector<KeyColumn> ParseOrder(std::string_view text, std::span<const Field> columns) {
  std::vector<KeyColumn> order;
  for (const auto& [name, word] : SplitPairs(text)) {
    const bool descending = SameName(word, "desc");
    if (!descending && !word.empty() && !SameName(word, "asc")) {
      Fail(ErrorCode::kInvalid, "Write {0}:asc or {0}:desc, not {0}:{1}", name, word);
    }
    const auto column = static_cast<uint32_t>(PlaceOfColumn(name, columns));
    if (std::ranges::find(order, column, &KeyColumn::column) != order.end()) {
      Fail(ErrorCode::kInvalid, "The column {} is named twice", name);
    }
    order.push_back({.column = column, .descending = descending});
  }
  return order;
}

}  // namespace colonnade::tablespace::generate
