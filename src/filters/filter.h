#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "filters/byte_test.h"

namespace colonnade {

// Says which cells of a scan to keep: a tree of tests, made with the functions below. A value, with
// no state, which any number of scans may use. By default it keeps everything.
//
// Every test keeps or rejects cells. A test of a row gives all the row's cells one answer.
struct Filter {
  // Timestamps from `first` to `last` inclusive, in the table's unit.
  struct TimeSpan {
    int64_t first = 0;
    int64_t last = 0;
  };

  // Offers a cell to each filter in turn until one rejects it, so the order matters to ColumnSlice
  // and While, which see only what they are offered.
  static Filter All(std::vector<Filter> filters);
  // Offers a cell to every filter. Only those that keep it change its value.
  static Filter Any(std::vector<Filter> filters);

  static Filter Row(ByteTest test);
  static Filter Family(ByteTest test);
  static Filter Qualifier(ByteTest test);
  static Filter Value(ByteTest test);
  static Filter Times(std::vector<TimeSpan> times);
  // The cells of one family whose qualifier and value pass.
  static Filter Column(std::string family, ByteTest qualifier = {}, ByteTest value = {});

  // One version each of `limit` columns of every row, after passing over `offset` columns.
  static Filter ColumnSlice(uint64_t limit, uint64_t offset = 0);
  // Rows up to and including `row`, in the direction of the scan.
  static Filter StopAfter(std::string row);
  // Everything, until the scan has given so many rows.
  static Filter Page(uint64_t rows);
  // Everything, until `filter` first rejects a cell.
  static Filter While(Filter filter);
  // Keeps every cell, with no value or with the value's length in 4 big-endian bytes. Other tests
  // still see the stored value.
  static Filter KeyOnly(bool length_as_value = false);

  // The next four look at the whole row as it is read, whatever other filters reject. To test a
  // family without returning it, read it, and reject its cells with another filter.

  // Rows in which `filter` keeps a cell, and rows in which it keeps none.
  static Filter RowHas(Filter filter);
  static Filter RowLacks(Filter filter);
  // Rows in which `filter` rejects no cell among the versions asked for.
  static Filter Skip(Filter filter);
  // Cells with the timestamp of a cell in their row that `filter` keeps.
  static Filter SameTimeAs(Filter filter);

  enum class Kind : uint8_t {
    kAll,
    kAny,
    kRow,
    kFamily,
    kQualifier,
    kValue,
    kTimes,
    kColumnSlice,
    kStopAfter,
    kPage,
    kWhile,
    kNoValue,
    kLengthAsValue,
    kRowHas,
    kRowLacks,
    kSkip,
    kSameTimeAs,
  };

  bool keeps_everything() const { return kind == Kind::kAll && children.empty(); }

  Kind kind = Kind::kAll;
  std::vector<Filter> children;
  ByteTest test;
  std::string row;
  std::vector<TimeSpan> times;  // Ascending, and apart.
  uint64_t limit = 0;
  uint64_t offset = 0;
};

}  // namespace colonnade
