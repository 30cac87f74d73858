#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "load/chunk_reader.h"
#include "tablespace/generate/descriptor/descriptor.h"

namespace colonnade::tablespace::generate {

// Whether a quoted field may hold newlines: only in plain CSV, which ChunkReader can cut safely.
bool QuotesSpanLines(const TextFormat& format);

// Whether an unquoted field stands for NULL.
bool IsNullText(const TextFormat& format, std::string_view text);

// Splits a chunk into records in any TextFormat, a byte at a time. It removes quotes and escapes in
// place. All three arguments must outlive it.
class LineSplitter {
 public:
  struct Piece {
    enum class Kind : uint8_t {
      kText,
      kNull,
      kCut,  // The line ends inside or before this fixed-width field.
    };

    std::string_view text;
    Kind kind = Kind::kText;
  };

  LineSplitter(const Chunk& chunk, std::string_view file, const TextFormat& format);

  // Moves past empty lines. Returns false at the end.
  bool FindLine();
  // Where the next record begins.
  const FileLine& place() const { return place_; }

  // Both take the record found. They throw kInvalid for misplaced quotes.
  const std::vector<Piece>& Split();
  void Skip();

 private:
  bool At(const char* at, std::string_view mark) const;
  bool AtFieldEnd(const char* at) const;
  std::string_view TakeLine();
  void SplitFixed();
  Piece TakeField();
  Piece TakeQuoted(char* text, bool may_span_lines);

  const TextFormat& format_;
  const bool quotes_span_lines_;
  char* next_;
  const char* const end_;
  FileLine place_;
  std::vector<Piece> pieces_;
};

}  // namespace colonnade::tablespace::generate
