#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "load/input_file.h"
#include "types/vector.h"

namespace colonnade {

// Splits JSON one level at a time. Numbers stay text, so that none is rounded on the way.
class JsonReader {
 public:
  struct Member {
    std::string_view key;  // Empty in an array. It lasts until the next call.
    // A string without its quotes and escapes, or any other value as it is written. It lies in the
    // input or in heap(), padded as a Chunk is if the input is. For `null`, data() is nullptr.
    std::string_view text;
    bool is_string_or_nested = false;
  };

  JsonReader();
  ~JsonReader();

  // The members of an object or the elements of an array. Throws kInvalid for anything else.
  std::span<const Member> Split(std::string_view json);
  // The same for a line of a file, which must be an object.
  std::span<const Member> SplitLine(std::string_view line, const FileLine& place);

  const std::shared_ptr<StringHeap>& heap() const { return heap_; }

 private:
  class Parser;

  std::shared_ptr<StringHeap> heap_ = std::make_shared<StringHeap>();
  std::unique_ptr<Parser> parser_;
};

// Reads a STRING vector of Member texts as values of any type but UNIONTYPE. A part that does not
// fit is NULL. If `misfit` is given, it is set to the first row that lost anything.
Vector ParseJson(const Vector& texts, const Type& type, std::optional<size_t>* misfit = nullptr);

// A STRING vector of JSON. Dates, base64, NaN and a map's keys are strings in it.
Vector FormatJson(const Vector& values);

}  // namespace colonnade
