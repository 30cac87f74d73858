#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "cells/wide_table.h"
#include "filters/filtered_read.h"
#include "hbase_gateway/core/arguments.h"
#include "hbase_gateway/core/reply.h"
#include "hbase_rules/time_scale.h"

namespace colonnade::hbase {

// A wide table as HBase's clients see it: every time is in milliseconds. Thread-safe.
class ClientTable {
 public:
  explicit ClientTable(std::shared_ptr<WideTable> wide) : wide_(std::move(wide)), time_(*wide_) {}

  WideTable& wide() const { return *wide_; }
  const TimeScale& time() const { return time_; }

  // An empty text keeps everything.
  Filter FilterOf(std::string_view text) const;
  // Reads only [min, max).
  void SetTimeRange(int64_t min, int64_t max, ReadOptions& options) const;

  void Get(std::string_view key, const FilteredRead& read, Reply& reply) const;

  // Adds a put or a delete to `row`, which must have its key. Throws BadArgument for a bad size.
  void Add(CellMutation cell, RowMutation& row) const;
  // Applies increments and appends, and gives the new cells in the order of their columns.
  void Change(const RowMutation& row, Durability durability, Reply& reply) const;
  // Applies `row` if `check.value`, `compare` and the column's value, read in that order, hold.
  // With an empty `check.value`, kNotEqual asks for a value, and any other for none.
  bool ApplyIf(const CellCheck& check, Compare compare, const RowMutation& row,
               Durability durability) const;

 private:
  std::shared_ptr<WideTable> wide_;
  TimeScale time_;
};

}  // namespace colonnade::hbase
