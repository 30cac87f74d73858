#include "sql/analyse/windowing.h"

#include <algorithm>
#include <utility>

#include "expr/functions.h"
#include "sql/parse/statement_error.h"
#include "types/decimal.h"

namespace colonnade::analysis {
namespace {

bool SameCall(const WindowStep::Call& a, const WindowStep::Call& b) {
  const Window& x = a.window;
  const Window& y = b.window;
  return SameAggregate(a.function, b.function) && x.range == y.range && x.start == y.start &&
         x.end == y.end && SameOrder(x, y);
}

// How many physical values of `key` make a distance of 1, or 0 if its values have no distance.
// Widens the key if a distance might overflow it.
Int128 PrepareRangeKey(ExprPtr& key) {
  constexpr int kDistanceDigits = 10;
  const Type type = key->type;
  if (type.id == TypeId::kTimestamp || type.id == TypeId::kTimestampLocal) return kPowersOfTen[9];
  if (type.id != TypeId::kDecimal && type.id != TypeId::kBigInt) {
    return type.is_numeric() || type.id == TypeId::kDate ? 1 : 0;
  }
  if (type.scale > Type::kMaxPrecision - kDistanceDigits) {
    Fail(ErrorCode::kLimit, "The key of a RANGE may have at most {} digits after the point",
         Type::kMaxPrecision - kDistanceDigits);
  }
  key = MakeCast(key, Type::Decimal(Type::kMaxPrecision, type.scale));
  return kPowersOfTen[type.scale];
}

}  // namespace

ast::Window Windowing::Resolve(const ast::Window& written) const {
  ast::Window window = written;
  for (size_t followed = 0; !window.base.text.empty(); ++followed) {
    const auto found = std::ranges::find_if(
        named_, [&](const ast::NamedWindow& named) { return named.name.text == window.base.text; });
    if (found == named_.end()) {
      FailAt(window.base.offset, ErrorCode::kNotFound, "There is no window '{}'", window.base.text);
    }
    if (followed == named_.size()) {
      FailAt(window.base.offset, ErrorCode::kInvalid, "The window '{}' is defined through itself",
             window.base.text);
    }
    if (window.partition_by.empty()) window.partition_by = found->window.partition_by;
    if (window.order_by.empty()) window.order_by = found->window.order_by;
    if (!window.frame) window.frame = found->window.frame;
    window.base = found->window.base;
  }
  return window;
}

size_t Windowing::LevelsUnder(const Expr& expr) const {
  size_t levels = 0;
  for (const ColumnId id : ColumnsOf(expr)) {
    const auto found = level_of_column_.find(id);
    if (found != level_of_column_.end()) levels = std::max(levels, found->second + 1);
  }
  return levels;
}

ExprPtr Windowing::Compute(WindowStep::Call call) {
  size_t depth = 0;
  PlanStep alone = WindowStep{{call}};
  ForEachExpr(alone, [&](const ExprPtr& expr) { depth = std::max(depth, LevelsUnder(*expr)); });
  if (depth == levels_.size()) levels_.emplace_back();
  Level& level = levels_[depth];
  for (size_t i = 0; i < level.columns.size(); ++i) {
    if (SameCall(level.step.calls[i], call)) return Reference(level.columns[i]);
  }
  level.columns.push_back(builder_.NewColumn(call.function.type));
  level.step.calls.push_back(std::move(call));
  level_of_column_[level.columns.back().id] = depth;
  return Reference(level.columns.back());
}

PlanPtr Windowing::Finish(PlanPtr input) {
  for (Level& level : levels_)
    input = builder_.Extend(std::move(input), std::move(level.step), level.columns);
  return input;
}

void SetFrame(Window& window, const ast::Window::Frame& frame) {
  Int128 unit = 1;
  if (frame.range && (frame.start.value_or(0) != 0 || frame.end.value_or(0) != 0)) {
    if (window.order.size() > 1) {
      Fail(ErrorCode::kInvalid, "A RANGE with a distance needs exactly one key in ORDER BY");
    }
    unit = window.order.empty() ? 0 : PrepareRangeKey(window.order.front().value);
    // To Hive, unequal strings or booleans are further apart than any distance.
    if (unit == 0 && (frame.start.value_or(0) > 0 || frame.end.value_or(0) < 0)) {
      Fail(ErrorCode::kInvalid,
           "A RANGE that leaves out the current row needs a number, a date or a timestamp in ORDER "
           "BY");
    }
  }
  window.range = frame.range;
  window.start = frame.start ? std::optional(*frame.start * unit) : std::nullopt;
  window.end = frame.end ? std::optional(*frame.end * unit) : std::nullopt;
}

}  // namespace colonnade::analysis
