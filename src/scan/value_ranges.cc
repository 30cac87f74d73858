#include "scan/value_ranges.h"

#include <algorithm>

namespace colonnade {
namespace {

using Ranges = std::vector<ValueRange>;

bool IsSet(const Value& bound) { return !std::holds_alternative<std::monostate>(bound); }

// An unset Value already orders first, which suits low bounds. High bounds need these.
bool EndsBefore(const Value& high, const Value& value) { return IsSet(high) && high < value; }
bool EndsEarlier(const Value& a, const Value& b) { return IsSet(a) && (!IsSet(b) || a < b); }

Ranges Union(Ranges ranges) {
  std::sort(ranges.begin(), ranges.end(),
            [](const auto& a, const auto& b) { return a.low < b.low; });
  Ranges merged;
  for (ValueRange& range : ranges) {
    if (merged.empty() || EndsBefore(merged.back().high, range.low)) {
      merged.push_back(std::move(range));
    } else if (EndsEarlier(merged.back().high, range.high)) {
      merged.back().high = std::move(range.high);
    }
  }
  return merged;
}

Ranges Intersection(const Ranges& left, const Ranges& right) {
  Ranges common;
  for (auto a = left.begin(), b = right.begin(); a != left.end() && b != right.end();) {
    const Value& low = std::max(a->low, b->low);
    auto& earlier = EndsEarlier(a->high, b->high) ? a : b;
    if (!EndsBefore(earlier->high, low)) common.push_back({low, earlier->high});
    ++earlier;
  }
  return common;
}

// Whether `expr` has the column's own physical values.
bool IsColumn(const Expr& expr, ColumnId column) {
  if (expr.IsCall("cast")) {
    const Expr& from = *expr.args.front();
    return expr.type.is_integer() && from.type.is_integer() && expr.type.id >= from.type.id &&
           IsColumn(from, column);
  }
  return expr.kind == Expr::Kind::kColumn && expr.id == column;
}

bool IsConstant(const ExprPtr& expr) { return expr->kind == Expr::Kind::kConstant; }

ValueRange StringsMatching(const std::string& like_pattern) {
  const std::string prefix = like_pattern.substr(0, like_pattern.find_first_of("%_\\"));
  std::string after = prefix;
  while (after.ends_with('\xff')) after.pop_back();
  if (after.empty()) return {.low = prefix};
  ++after.back();
  return {prefix, after};
}

std::optional<Ranges> RangesOfTest(const Expr& test, ColumnId column) {
  const std::span<const ExprPtr> args = test.args;
  if (test.name == "in") {
    if (!IsColumn(*args[0], column) || !std::ranges::all_of(args.subspan(1), IsConstant)) return {};
    Ranges points;
    for (const ExprPtr& item : args.subspan(1)) {
      if (IsSet(item->constant)) points.push_back({item->constant, item->constant});
    }
    return Union(std::move(points));
  }
  if (args.size() != 2) return {};
  const bool column_first = IsConstant(args[1]);
  const ExprPtr& constant = args[column_first ? 1 : 0];
  if (!IsConstant(constant) || !IsColumn(*args[column_first ? 0 : 1], column)) return {};
  const Value& value = constant->constant;
  if (!IsSet(value)) return {};
  if (test.name == "=" || test.name == "<=>") return Ranges{{value, value}};
  if (test.name == "like" && column_first) {
    return Ranges{StringsMatching(std::get<std::string>(value))};
  }
  const bool less = test.name == "<" || test.name == "<=";
  if (!less && test.name != ">" && test.name != ">=") return {};
  // Integers leave out an excluded bound, so that a block which only reaches it is skipped.
  Value bound = value;
  auto* integer = std::get_if<int64_t>(&bound);
  if (integer != nullptr && test.name.size() == 1 && *integer > INT64_MIN && *integer < INT64_MAX) {
    *integer += less == column_first ? -1 : 1;
  }
  return Ranges{less == column_first ? ValueRange{.high = bound} : ValueRange{.low = bound}};
}

Int128 IntegerOf(const Value& value) {
  const auto* narrow = std::get_if<int64_t>(&value);
  return narrow != nullptr ? *narrow : std::get<Int128>(value);
}

}  // namespace

std::optional<Ranges> RangesOf(const ExprPtr& predicate, ColumnId column) {
  if (!predicate || predicate->kind != Expr::Kind::kCall) return {};
  if (predicate->name == "and") {
    std::optional<Ranges> common;
    for (const ExprPtr& term : predicate->args) {
      if (auto ranges = RangesOf(term, column)) {
        common = common ? Intersection(*common, *ranges) : *std::move(ranges);
      }
    }
    return common;
  }
  if (predicate->name == "or") {
    Ranges all;
    for (const ExprPtr& term : predicate->args) {
      const auto ranges = RangesOf(term, column);
      if (!ranges) return {};
      all.insert(all.end(), ranges->begin(), ranges->end());
    }
    return Union(std::move(all));
  }
  return RangesOfTest(*predicate, column);
}

bool MayHoldInteger(std::span<const ValueRange> ranges, Int128 low, Int128 high) {
  const auto next = std::ranges::partition_point(ranges, [low](const ValueRange& range) {
    return IsSet(range.high) && IntegerOf(range.high) < low;
  });
  return next != ranges.end() && (!IsSet(next->low) || IntegerOf(next->low) <= high);
}

}  // namespace colonnade
