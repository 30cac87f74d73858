#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/cancel.h"
#include "cells/read.h"
#include "cells/wide_table.h"
#include "hbase_shell/command.h"
#include "hbase_shell/output.h"
#include "tables/warehouse.h"

namespace colonnade::hbase {

// One run of a command. The table of commands has checked the number of arguments.
struct Call {
  // The first argument, `[namespace:]table`.
  TableName table_name() const;
  // Throws kNotFound.
  std::shared_ptr<WideTable> OpenTable() const;

  std::span<const Argument> arguments;
  Warehouse& warehouse;
  Output& out;
  const CancelToken& cancel;
};

// The shell counts in milliseconds, whatever the table does.
class TimeScale {
 public:
  explicit TimeScale(const WideTable& table);

  // The first and last of the table's timestamps within the millisecond given.
  int64_t First(const Argument& millis) const;
  int64_t Last(const Argument& millis) const;
  int64_t Millis(int64_t timestamp) const { return timestamp / per_milli_; }

 private:
  int64_t per_milli_;
};

// `f` is a whole family, and `f:q` or `f:` one column.
ColumnSelector ParseColumn(std::string_view text);

KeyRange RowsWithPrefix(const std::string& prefix);

// read_commands.cc
void Get(const Call& call);
void Scan(const Call& call);
void Count(const Call& call);
void GetCounter(const Call& call);

// write_commands.cc
void Put(const Call& call);
void Delete(const Call& call);
void DeleteAll(const Call& call);
void Increment(const Call& call);
void Append(const Call& call);

// table_commands.cc
void Create(const Call& call);
void Describe(const Call& call);
void Exists(const Call& call);
void List(const Call& call);

}  // namespace colonnade::hbase
