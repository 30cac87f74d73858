#pragma once

// ARRAY, MAP, STRUCT and UNIONTYPE values, each of which is one byte string. Segments store these
// bytes, so a change here needs a new version of the segment format.
//
// A value is a run of items:
//   ARRAY      its elements
//   MAP        key, value, key, value, ..., with the keys ascending and distinct
//   STRUCT     its fields
//   UNIONTYPE  the number of its alternative, then that alternative
//
// An item starts with a byte that says how to read it:
//   0x10       a FLOAT or DOUBLE: 8 bytes, highest first, with the sign bit flipped, and with all
//              bits flipped if negative. There is one NaN and one zero.
//   0x20       text or binary: its bytes, with 00 as 01 01 and 01 as 01 02, then 00
//   0x30       a nested value: its items, then 00
//   0x7f - n   a negative integer: its low n bytes (0 to 16), highest first, as few as hold it
//   0x80 + n   any other integer, likewise. Every type held as kInt or kWide is an integer here.
//   0xff       NULL
//
// So two values, or two items, of one type are equal if their bytes are, and the order of their
// bytes is that of ORDER BY: item by item, with NULL largest, and the shorter first.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "types/type.h"
#include "types/vector.h"

namespace colonnade {

// A whole vector.

// The parts of a vector of nested values, as columns.
struct Unnested {
  // ARRAY and MAP: row i has the entries from offsets[i] up to offsets[i + 1]. A NULL has none.
  std::vector<uint32_t> offsets;
  // UNIONTYPE: each row's alternative.
  std::vector<uint8_t> tags;
  // One for each field of the type. Those of a STRUCT or UNIONTYPE have a value for every row,
  // which is NULL where the row is NULL or holds another alternative.
  std::vector<Vector> children;
};

// The children share string bytes with `values`.
Unnested Unnest(const Vector& values);

// The reverse. `nulls` is as in Vector. A map's entries may come in any order, and of those with
// equal keys the last is kept.
Vector Nest(const Type& type, const Unnested& parts, size_t rows, const uint8_t* nulls = nullptr);

// One value. Reading bytes that are not in this format throws kDamaged.

// The encoded bytes of one item. Appending them to a value copies the item.
using Item = std::string_view;

inline constexpr Item kNullItem = "\xff";

void AppendItem(std::string& value, const Vector& from, size_t row);
void AppendIntegerItem(std::string& value, Int128 integer);
void AppendFloatingItem(std::string& value, double number);
void AppendTextItem(std::string& value, std::string_view bytes);
// An item for each piece between separators.
void AppendTextItems(std::string& value, std::string_view bytes, char separator);
void AppendNestedItem(std::string& value, std::string_view nested);

// Makes a MAP of keys and values that were appended in any order. The last of equal keys is kept.
void SortMapEntries(std::string& value);

// Removes and returns the first item of `value`, or kNullItem if there is none.
Item TakeItem(std::string_view& value);
// Replaces the contents of `items`.
void SplitItems(std::string_view value, std::vector<Item>& items);

// These require an item of their kind, which is not NULL.
Int128 IntegerOf(Item item);
double FloatingOf(Item item);
// Points into `item`, or into `scratch` if the bytes hold 00 or 01.
std::string_view TextOf(Item item, std::string& scratch);
std::string_view NestedOf(Item item);

// A vector of `items`, which lie in the values of `source`.
Vector DecodeItems(const Type& type, std::span<const Item> items, const Vector& source);

}  // namespace colonnade
