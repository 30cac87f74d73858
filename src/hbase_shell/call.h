#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/access.h"
#include "base/cancel.h"
#include "cells/read.h"
#include "cells/wide_table.h"
#include "filters/byte_test.h"
#include "hbase_rules/names.h"
#include "hbase_rules/time_scale.h"
#include "hbase_shell/command.h"
#include "hbase_shell/output.h"
#include "tables/warehouse.h"

namespace colonnade::hbase {

// One run of a command. The table of commands has checked the number of arguments.
struct Call {
  // The first argument, `[namespace:]table`. Throws kDenied unless the user has `right` there.
  TableName table_name() const;
  // These throw kNotFound, and the second also kInvalid if the table is disabled.
  std::shared_ptr<WideTable> FindTable() const;
  std::shared_ptr<WideTable> OpenTable() const;
  // Throws unless a table of that name may be made.
  TableName NewTableName(const Argument& name) const;
  void RequireNamespace(const std::string& name) const;

  // Those that the user may read.
  std::vector<std::string> Namespaces() const;

  // Whether the regular expression in the first argument, if any, matches a whole name.
  ByteTest NamePattern() const;
  // Prints `names`, in order, between a heading and their count, and returns them.
  void PrintList(std::string_view heading, std::vector<std::string> names) const;

  std::span<const Argument> arguments;
  Warehouse& warehouse;
  const Access& access;
  const Settings& settings;
  Output& out;
  const CancelToken& cancel;
  Argument& result;  // Nil, unless the command returns something.
  // What the command needs on the table, namespace or snapshot that it names first.
  Right right = Right::kAdmin;
};

// A snapshot has the rights of the namespace that its table was in.
std::vector<SnapshotInfo> ReadableSnapshots(Warehouse& warehouse, const Access& access);

// read_commands.cc
inline constexpr std::string_view kGetOptions =
    "COLUMN COLUMNS TIMESTAMP TIMERANGE VERSIONS FILTER MAXLENGTH FORMATTER";
inline constexpr std::string_view kScanOptions =
    "STARTROW STOPROW ENDROW ROWPREFIXFILTER LIMIT REVERSED RAW CACHE CACHE_BLOCKS BATCH";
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
void Alter(const Call& call);
void Describe(const Call& call);
void List(const Call& call);
void Exists(const Call& call);
void GetTable(const Call& call);
void Enable(const Call& call);
void Disable(const Call& call);
void IsEnabled(const Call& call);
void IsDisabled(const Call& call);
void Drop(const Call& call);
void Truncate(const Call& call);
void Compact(const Call& call);
void Flush(const Call& call);
void Status(const Call& call);

// namespace_commands.cc
void CreateNamespace(const Call& call);
void DropNamespace(const Call& call);
void DescribeNamespace(const Call& call);
void ListNamespaces(const Call& call);
void ListNamespaceTables(const Call& call);

// snapshot_commands.cc
void CreateSnapshot(const Call& call);
void ListSnapshots(const Call& call);
void CloneSnapshot(const Call& call);
void RestoreSnapshot(const Call& call);
void DeleteSnapshot(const Call& call);

}  // namespace colonnade::hbase
