#pragma once

// Picking single items out of nested values.

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "expr/call.h"
#include "types/nested.h"

namespace colonnade {

// The place of a struct's field. Throws kInvalid.
size_t RequireField(const Type& record, std::string_view name);

// kNullItem if there is none.
inline Item NthItem(std::string_view value, size_t index) {
  for (; index > 0 && !value.empty(); --index) TakeItem(value);
  return TakeItem(value);
}

inline Item FieldOfItem(Item record, size_t index) {
  return record == kNullItem ? kNullItem : NthItem(NestedOf(record), index);
}

// Valid until this thread's next call.
inline Item ItemAt(const Vector& values, size_t row) {
  thread_local std::string item;
  item.clear();
  AppendItem(item, values, row);
  return item;
}

// Binds `pick(first argument, arguments, row)`, which returns an item of the first argument, and is
// not called where an argument is NULL.
template <typename Pick>
ExprPtr BindPick(Call& call, const Type& result, const Pick& pick) {
  return call.Finish(result, [result, pick](std::span<const Vector> args, size_t rows) {
    std::vector<Item> items(rows, kNullItem);
    for (size_t row = 0; row < rows; ++row) {
      if (std::ranges::any_of(args, [row](const Vector& arg) { return arg.IsNull(row); })) continue;
      items[row] = pick(args[0].values<std::string_view>()[row], args, row);
    }
    return DecodeItems(result, items, args[0]);
  });
}

}  // namespace colonnade
