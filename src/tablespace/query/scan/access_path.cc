#include "tablespace/query/scan/access_path.h"

namespace colonnade::tablespace {
namespace {

// Each in rows of a plain scan.
constexpr double kSeekCost = 20;
constexpr double kScatteredRowCost = 8;
constexpr double kSortedRowCost = 10;
// SQLite reads a narrow index in place of the table.
constexpr double kCoveredRowCost = 0.9;
constexpr double kKeyColumnCost = 0.001;
constexpr double kUnknownListSize = 8;

// Returns the rows that the conditions leave of an order, and notes how they narrow it.
double EstimateRows(const StoredTable& table, std::span<const KeyColumn> key,
                    std::span<const Condition> conditions, AccessPath& path) {
  double lookups = 1;
  double share = 1;
  for (const KeyColumn& part : key) {
    std::optional<double> values;
    for (const Condition& condition : conditions) {
      if (!condition.Narrows(part) || condition.test == Test::kNotNull) continue;
      path.narrowed_parts = path.fixed_parts + 1;
      if (condition.fixes_value()) {
        values = 1;
      } else if (condition.test == Test::kIn) {
        values = values.value_or(condition.list.empty() ? kUnknownListSize : condition.list.size());
      } else {
        share /= condition.test == Test::kPrefix ? 64 : 4;
      }
    }
    if (!values) break;
    lookups *= *values;
    share = 1;
    ++path.fixed_parts;
  }
  const auto all = static_cast<double>(table.run().rows());
  const double each = path.index ? table.index(*path.index).RowsPerValue(path.fixed_parts)
                      : path.fixed_parts > 0 ? 1
                                             : all;
  return std::min(each * lookups * share, all);
}

// Notes whether rows that are sorted by `key`, and then by rowid, have the order asked for.
void MatchOrder(std::span<const KeyColumn> key, uint32_t rowid, const PathRequest& request,
                AccessPath& path) {
  const auto is_constant = [&](const KeyColumn& part) {
    return std::ranges::any_of(request.conditions, [&](const Condition& condition) {
      return condition.fixes_value() && condition.Narrows(part);
    });
  };
  std::optional<bool> reverse;
  size_t next = 0;
  for (const KeyColumn& wanted : request.order) {
    if (is_constant(wanted)) continue;
    while (next < key.size() && is_constant(key[next])) ++next;
    const KeyColumn part = next < key.size() ? key[next++] : KeyColumn{.column = rowid};
    const bool against = !request.any_direction && wanted.descending != part.descending;
    if (wanted.column != part.column || wanted.collation != part.collation ||
        reverse.value_or(against) != against) {
      return;
    }
    reverse = against;
    if (part.column == rowid) break;
  }
  path.ordered = true;
  path.reverse = reverse.value_or(false);
}

}  // namespace

PathChoice ChoosePath(const TableView& table, const PathRequest& request) {
  const TableSchema& schema = table.schema();
  const KeyColumn rowid{.column = schema.rowid_column()};
  const auto parts = static_cast<double>(table.parts.size());
  uint64_t read = request.columns;
  for (const Condition& condition : request.conditions) read |= ColumnBit(schema, condition.column);

  const auto weigh = [&](std::optional<size_t> index) {
    PathChoice choice{.path = {.index = index}};
    const std::span<const KeyColumn> key =
        index ? std::span(schema.indexes[*index].key) : std::span(&rowid, 1);
    const double rows = EstimateRows(*table.typical, key, request.conditions, choice.path);
    if (!index || parts == 1) MatchOrder(key, rowid.column, request, choice.path);
    choice.path.ordered |= request.order.empty();
    double row_cost = 1;
    if (index) {
      uint64_t held = 0;
      for (const KeyColumn& part : key) held |= ColumnBit(schema, part.column) & ~kOtherColumns;
      choice.path.covering = (read & ~held) == 0;
      const bool narrow =
          key.size() < schema.columns.size() && !schema.indexes[*index].name.empty();
      if (choice.path.covering && narrow) row_cost = kCoveredRowCost;
      if (!choice.path.covering && !table.typical->index(*index).clustered()) {
        row_cost = kScatteredRowCost;
      }
      row_cost += kKeyColumnCost * static_cast<double>(key.size());
    }
    choice.rows = rows * parts;
    choice.cost = (kSeekCost + rows * row_cost) * parts;
    return choice;
  };
  const auto total = [&](const PathChoice& choice) {
    const AccessPath& path = choice.path;
    // SQLite searches an index however many rows match, so they come in that index's order.
    const bool shunned =
        request.order_shows && path.narrowed_parts == 0 && (request.order.empty() || !path.ordered);
    return choice.cost * (shunned ? 2 * kScatteredRowCost : 1) +
           (path.ordered ? 0 : choice.rows * kSortedRowCost);
  };

  PathChoice best = weigh(std::nullopt);
  for (size_t index = 0; index < schema.indexes.size(); ++index) {
    const PathChoice choice = weigh(index);
    if (total(choice) < total(best)) best = choice;
  }
  return best;
}

}  // namespace colonnade::tablespace
