#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "hql/parse/statement.h"

namespace colonnade::hql {

// Builds lines of fields, and passes them on some hundreds of kilobytes at a time.
class LineWriter {
 public:
  LineWriter(TextFormat format, std::function<void(std::string_view)> sink);

  // Each adds a field.
  void Plain(std::string_view text);
  void Number(int64_t number);
  // Backslash, newline, NUL and (if it is the separator) tab become `\\`, `\n`, `\0` and `\t`.
  void Escaped(std::string_view text);
  void Column(std::string_view family, std::string_view qualifier);

  // The line must have a field.
  void EndLine();
  // Call it after the last line.
  void Flush();

 private:
  char* Reserve(size_t bytes);

  const TextFormat format_;
  const std::function<void(std::string_view)> sink_;
  std::string buffer_;
  size_t used_ = 0;
};

// Reverses those four escapes in place, keeps other backslashes, and returns the new length.
size_t Unescape(char* text, size_t length);

}  // namespace colonnade::hql
