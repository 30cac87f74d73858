// Elements are compared by their bytes, and copied without being decoded.

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <compare>

#include "base/error.h"
#include "expr/function_table.h"
#include "expr/nested/fields.h"
#include "types/decimal.h"
#include "types/text.h"

namespace colonnade {
namespace {

using enum TypeId;

Type RequireArray(Call& call, size_t index) {
  if (call.type(index).id == kVoid) call.args[index] = MakeNull(Type::Array(kString));
  if (call.type(index).id != kArray) call.Reject(index, "an array");
  return call.type(index);
}

// Brings the array's elements and the second argument to one type, and returns the array's.
Type UnifyWithElements(Call& call, std::optional<Type> (*meet)(const Type&, const Type&)) {
  const Type element = RequireArray(call, 0).field(0);
  const std::optional<Type> common = meet(element, call.type(1));
  if (!common) call.Reject(1, "comparable with " + element.ToString());
  // An integer's item is the same whatever its width.
  if (!element.is_integer() || !common->is_integer())
    call.args[0] = MakeCast(call.args[0], Type::Array(*common));
  call.args[1] = MakeCast(call.args[1], *common);
  return call.type(0);
}

ExprPtr BindArrayContains(Call& call) {
  UnifyWithElements(call, ComparisonType);
  return call.Finish(kBoolean, [](std::span<const Vector> args, size_t rows) {
    Vector result(kBoolean, rows);
    for (size_t row = 0; row < rows; ++row) {
      Text rest = args[0].IsNull(row) || args[1].IsNull(row) ? "" : args[0].values<Text>()[row];
      const Item wanted = ItemAt(args[1], row);
      bool found = false;
      while (!found && !rest.empty()) found = TakeItem(rest) == wanted;
      result.mutable_values<int64_t>()[row] = found ? 1 : 0;
    }
    return result;
  });
}

ExprPtr BindArrayRemove(Call& call) {
  const Type type = UnifyWithElements(call, CommonType);
  return call.Finish(type, [type](std::span<const Vector> args, size_t rows) {
    Vector result(type, rows);
    result.AddNulls(args[0]);
    WriteRows(result, [args](std::string& out, size_t row) {
      const Item unwanted = ItemAt(args[1], row);
      Text rest = args[0].values<Text>()[row];
      if (args[1].IsNull(row)) return rest.empty();
      while (!rest.empty()) {
        if (const Item item = TakeItem(rest); item != unwanted) out += item;
      }
      return true;
    });
    return result;
  });
}

template <bool kLeast>
ExprPtr BindArrayExtreme(Call& call) {
  return BindPick(call, RequireArray(call, 0).field(0),
                  [](Text rest, std::span<const Vector>, size_t) {
                    Item best = kNullItem;
                    while (!rest.empty()) {
                      const Item item = TakeItem(rest);
                      if (item != kNullItem && (best == kNullItem || (item < best) == kLeast))
                        best = item;
                    }
                    return best;
                  });
}

using ItemSet = absl::flat_hash_set<Item>;

// Appends the items of `rest` that are not in `seen`, and adds them to it.
void AppendUnseen(std::string& out, Text rest, ItemSet& seen) {
  while (!rest.empty()) {
    if (const Item item = TakeItem(rest); seen.insert(item).second) out += item;
  }
}

// Binds `combine(out, first array, last array, an empty set)`.
ExprPtr BindArraySet(Call& call, void (*combine)(std::string&, Text, Text, ItemSet&)) {
  for (size_t i = 0; i < call.args.size(); ++i) {
    if (call.type(i).id != kVoid || i == 0) RequireArray(call, i);
  }
  const Type type = call.UnifyAll();
  return call.Finish(type, [type, combine](std::span<const Vector> args, size_t /*rows*/) {
    ItemSet set;
    return Write(type, std::array{args.front(), args.back()},
                 [&](std::string& out, Text a, Text b) {
                   set.clear();
                   combine(out, a, b, set);
                 });
  });
}

void AppendDistinctItems(std::string& out, Text a, Text /*b*/, ItemSet& seen) {
  AppendUnseen(out, a, seen);
}

void AppendUnitedItems(std::string& out, Text a, Text b, ItemSet& seen) {
  AppendUnseen(out, a, seen);
  AppendUnseen(out, b, seen);
}

void AppendOwnItems(std::string& out, Text a, Text b, ItemSet& seen) {
  while (!b.empty()) seen.insert(TakeItem(b));
  AppendUnseen(out, a, seen);
}

void AppendSharedItems(std::string& out, Text a, Text b, ItemSet& wanted) {
  while (!b.empty()) wanted.insert(TakeItem(b));
  while (!a.empty()) {
    if (const Item item = TakeItem(a); wanted.erase(item) > 0) out += item;
  }
}

ExprPtr BindArraySlice(Call& call) {
  const Type type = RequireArray(call, 0);
  call.Coerce(1, kBigInt);
  call.Coerce(2, kBigInt);
  return call.Map(type, [](Text rest, int64_t start, int64_t length) -> std::optional<Text> {
    if (start < 0 || length < 0) return std::nullopt;
    for (; start > 0 && !rest.empty(); --start) TakeItem(rest);
    const Text from = rest;
    for (; length > 0 && !rest.empty(); --length) TakeItem(rest);
    return from.substr(0, length > 0 ? 0 : from.size() - rest.size());
  });
}

// The elements as text, with the third argument for each NULL, unless that is NULL too.
Vector JoinElements(std::span<const Vector> args, bool empty_is_null) {
  const Unnested parts = Unnest(args[0]);
  const Vector& elements = parts.children[0];
  Vector result(kString, args[0].size());
  result.AddNulls(args[0]);
  result.AddNulls(args[1]);
  WriteRows(result, [&](std::string& out, size_t row) {
    Text separator;
    for (size_t i = parts.offsets[row]; i < parts.offsets[row + 1]; ++i) {
      if (elements.IsNull(i) && args[2].IsNull(row)) continue;
      out += std::exchange(separator, args[1].values<Text>()[row]);
      if (elements.IsNull(i)) {
        out += args[2].values<Text>()[row];
      } else if (elements.type().id == kDecimal) {
        AppendShortDecimal(out, IntegerOf(ItemAt(elements, i)), elements.type().scale);
      } else {
        AppendDisplayText(out, elements, i);
      }
      CheckValueSize(out.size());
    }
    return !empty_is_null || parts.offsets[row] < parts.offsets[row + 1];
  });
  return result;
}

template <bool kEmptyIsNull>
ExprPtr BindArrayJoin(Call& call) {
  // Only a cast knows the session's time zone.
  if (RequireArray(call, 0).field(0).id == kTimestampLocal) {
    call.args[0] = MakeCast(call.args[0], Type::Array(kString));
  }
  call.Default(2, {}, kString);
  call.Coerce(1, kString);
  call.Coerce(2, kString);
  return call.Finish(kString, [](std::span<const Vector> args, size_t /*rows*/) {
    return JoinElements(args, kEmptyIsNull);
  });
}

// Unlike in ORDER BY, NULL comes first.
std::strong_ordering CompareForSorting(Item a, Item b) {
  return (a == kNullItem ? Item() : a) <=> (b == kNullItem ? Item() : b);
}

template <typename Less>
ExprPtr BindSortedItems(Call& call, const Less& less) {
  return call.Write(RequireArray(call, 0), {}, [less](std::string& out, Text array) {
    thread_local std::vector<Item> items;
    SplitItems(array, items);
    std::ranges::stable_sort(items, less);
    for (const Item item : items) out += item;
  });
}

ExprPtr BindSortArrayBy(Call& call) {
  const Type record = RequireArray(call, 0).field(0);
  bool descends = false;
  std::vector<size_t> fields;
  while (call.bound_args + 1 < call.args.size()) {
    const std::string* name = call.BindText();
    if (name == nullptr) Fail(ErrorCode::kInvalid, "A field of `sort_array_by` cannot be NULL");
    const std::string word = absl::AsciiStrToLower(absl::StripAsciiWhitespace(*name));
    if (call.bound_args == 1 && call.args.size() > 2 && (word == "asc" || word == "desc")) {
      descends = word == "desc";
    } else {
      fields.insert(fields.begin(), RequireField(record, *name));
    }
  }
  return BindSortedItems(call, [fields, descends](Item a, Item b) {
    for (const size_t field : fields) {
      const auto order = CompareForSorting(FieldOfItem(a, field), FieldOfItem(b, field));
      if (std::is_neq(order)) return std::is_lt(order) != descends;
    }
    return false;
  });
}

constexpr Function kArrayFunctions[] = {
    {"array_contains", 2, 2, "array_contains(a, x)", "Whether x is an element. Never NULL",
     BindArrayContains},
    {"array_min", 1, 1, "array_min(a)", "The smallest element that is not NULL",
     BindArrayExtreme<true>},
    {"array_max", 1, 1, "array_max(a)", "The largest element that is not NULL",
     BindArrayExtreme<false>},
    {"array_distinct", 1, 1, "array_distinct(a)", "The first of each distinct element",
     [](Call& c) { return BindArraySet(c, AppendDistinctItems); }},
    {"array_union", 2, 2, "array_union(a, b)", "The distinct elements of either",
     [](Call& c) { return BindArraySet(c, AppendUnitedItems); }},
    {"array_intersect", 2, 2, "array_intersect(a, b)", "The distinct elements that both have",
     [](Call& c) { return BindArraySet(c, AppendSharedItems); }},
    {"array_except", 2, 2, "array_except(a, b)", "The distinct elements of a that b lacks",
     [](Call& c) { return BindArraySet(c, AppendOwnItems); }},
    {"array_remove", 2, 2, "array_remove(a, x)", "The elements that do not equal x",
     BindArrayRemove},
    {"array_slice", 3, 3, "array_slice(a, start, length)",
     "So many elements from start, which counts from 0. None if there are fewer", BindArraySlice},
    {"array_join", 2, 3, "array_join(a, separator[, null])",
     "The elements as one string. NULLs are skipped, unless text is given for them",
     BindArrayJoin<true>},
    {"join_elements", 3, 3, "", "", BindArrayJoin<false>},
    {"sort_array", 1, 1, "sort_array(a)", "The elements ascending, with NULLs first",
     [](Call& c) {
       return BindSortedItems(c,
                              [](Item a, Item b) { return std::is_lt(CompareForSorting(a, b)); });
     }},
    {"sort_array_by", 2, kAnyNumber, "sort_array_by(a, field, ...[, 'DESC'])",
     "An array of structs, sorted by those fields", BindSortArrayBy},
};

}  // namespace

std::span<const Function> ArrayFunctions() { return kArrayFunctions; }

}  // namespace colonnade
