#pragma once

// Values as bytes, for temporary files. A column is written or read at a time, so that no loop
// asks for each value's type. Nothing is checked: only what was written may be read.

#include <cstddef>
#include <cstdint>
#include <span>

#include "types/vector.h"

namespace colonnade::tablespace::generate {

// Where each row's bytes go on. Writing or reading a value moves its row's cursor past it.
template <typename Char>
struct Cursors {
  Char*& operator[](size_t row) const { return first[row * stride]; }

  Char** first;
  size_t stride = 1;  // With 0, the rows follow each other at one cursor.
};

// The room that writing a value needs, besides a string's own bytes. In the ordered form those
// may double.
inline constexpr size_t kValueOverhead = 17;

// The plain form keeps any value exactly. Strings are read as views of the bytes.
void WritePlain(const Vector& values, Cursors<char> out);
Vector ReadPlain(const Type& type, size_t rows, Cursors<const char> in);

// The ordered form sorts as SQLite does, also when more bytes follow. So it writes NaN as NULL and
// -0.0 as 0.0. It has no Int128, and needs a cursor for each row. `ends` holds a place at or past
// the end of each row's value.
void WriteOrdered(const Vector& values, bool descending, Cursors<char> out);
Vector ReadOrdered(const Type& type, bool descending, size_t rows, Cursors<const char> in,
                   const char* const* ends);

// Writes `source` and each row's line as two ordered integers.
void WritePlaces(size_t source, std::span<const uint64_t> lines, Cursors<char> out);

}  // namespace colonnade::tablespace::generate
