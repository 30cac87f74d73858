#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "colonnade/arrow_abi.h"
#include "types/vector.h"

namespace colonnade {

// Reads the Arrow arrays of one field. Thread-safe.
class ArrowColumn {
 public:
  // Which rows of an array to read, counted from its own offset.
  struct Rows {
    size_t count = 0;
    int64_t first = 0;
    const int64_t* picked = nullptr;  // In place of a run from `first`.
    const uint8_t* absent = nullptr;  // Those that are NULL, whatever the array holds.
  };

  // Throws kUnsupported, naming the type, if SQL has none for it.
  explicit ArrowColumn(const ArrowSchema& schema, int depth = 0);

  const Type& type() const { return type_; }

  // The result's strings point into `array`, and keep `owner`. Throws kInvalid for a value that the
  // type cannot hold.
  Vector Read(const ArrowArray& array, Rows rows, const std::shared_ptr<const void>& owner) const;

  // Roughly how much memory all of `array` takes.
  size_t BytesOf(const ArrowArray& array) const;

 private:
  enum class Layout : uint8_t {
    kNull,
    kBits,
    kSigned,
    kUnsigned,
    kFloating,
    kTicks,
    kDateMillis,
    kMonthsDaysNanos,
    kBytes,
    kByteViews,
    kFixedBytes,
    kList,
    kListViews,
    kFixedList,
    kStruct,
    kDictionary,
  };
  struct Form;
  class Reading;

  void ParseFormat(const ArrowSchema& schema);
  void ParseDecimal(std::string_view sizes);
  void ParseTime(std::string_view format);
  void AddChildren(const ArrowSchema& schema, int depth);

  Type type_;
  Layout layout_ = Layout::kNull;
  // The bytes of a value or an offset, or the length of a fixed list.
  int64_t width_ = 0;
  int64_t nanos_per_tick_ = 1;
  // Those of a dictionary read its indexes and its values.
  std::vector<ArrowColumn> children_;
};

}  // namespace colonnade
