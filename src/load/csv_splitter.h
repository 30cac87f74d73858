#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "load/chunk_reader.h"
#include "load/separators.h"

namespace colonnade {

// Splits a chunk into records as RFC 4180 says. A quote is special only at the start of a field.
class CsvSplitter {
 public:
  // Quoted fields are unquoted in place. `chunk` and `file` must outlive the splitter.
  // A message about a stray quote ends with `advice`.
  CsvSplitter(const Chunk& chunk, std::string_view file, char delimiter, bool quotes,
              std::string_view advice = "If quotes are plain text, use --no-quotes");

  // Moves past empty lines. Returns false at the end.
  bool FindLine() {
    while (next_ < end_) {
      if ((*next_ != '\n' && (*next_ != '\r' || next_[1] != '\n')) || !SkipBlankLine()) return true;
    }
    return false;
  }
  bool at_end() const { return next_ == end_; }

  // Moves past lines of nothing but spaces and delimiters. Returns false at the end.
  bool FindRecord() {
    while (next_ < end_) {
      if ((*next_ > ' ' && *next_ != delimiter_) || !SkipBlankLine()) return true;
    }
    return false;
  }

  // Calls `store(column, text, quoted)` for each field of the record found, and returns how many.
  template <typename Store>
  size_t Split(const Store& store) {
    Separators::Cursor cursor = cursor_;
    char* field = next_;
    for (size_t column = 0;; ++column) {
      char* stop = cursor.Next();
      if (*stop == '"' && stop == field) {
        cursor_ = cursor;
        const QuotedField quoted = TakeQuoted(field + 1);
        cursor = cursor_;
        stop = quoted.stop;
        store(column, quoted.text, true);
      } else {
        while (*stop == '"') stop = cursor.Next();
        const bool ends_in_cr = *stop == '\n' && stop > field && stop[-1] == '\r';
        store(column, std::string_view(field, stop - (ends_in_cr ? 1 : 0)), false);
      }
      field = stop + 1;
      if (*stop == '\n') {
        cursor_ = cursor;
        next_ = field;
        ++place_.number;
        return column + 1;
      }
    }
  }

  // The line at which the next record begins.
  const FileLine& place() const { return place_; }
  uint64_t blank_lines() const { return blank_lines_; }

 private:
  struct QuotedField {
    std::string_view text;
    char* stop;  // The delimiter or newline after it.
  };

  bool SkipBlankLine();
  QuotedField TakeQuoted(char* text);

  const Separators separators_;
  Separators::Cursor cursor_;
  char* next_;
  const char* const end_;
  const char delimiter_;
  const std::string_view advice_;
  FileLine place_;
  uint64_t blank_lines_ = 0;
};

}  // namespace colonnade
