#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "api/instance.h"
#include "base/access.h"
#include "base/cancel.h"
#include "cells/wide_table.h"
#include "hql/parse/times.h"
#include "hql/statements/host.h"

namespace colonnade::hql {

// Hypertable's table of ranges. The root lists it, for scripts that expect it, but it has no cells.
inline constexpr std::string_view kMetadataTable = "METADATA";

// What a statement runs with. A namespace is a database: `/a/b` is `a/b`, and `/` is `default`.
struct Context {
  Warehouse& warehouse() const { return instance.warehouse(); }

  // Where a path leads, whether or not anything is there.
  std::string DatabaseAt(std::string_view path) const;
  TableName TableAt(std::string_view path) const;

  bool HasDatabase(const std::string& name) const;
  void RequireDatabase(const std::string& name) const;

  // These ignore the case of the table's name.
  std::optional<TableName> FindTable(std::string_view path) const;
  TableName RequireTable(std::string_view path) const;
  std::shared_ptr<WideTable> OpenTable(std::string_view path) const;
  bool IsMetadata(std::string_view path) const;

  Instance& instance;
  Host& host;
  Access access;
  Zone zone;
  bool times_as_nanoseconds = false;
  std::string database = std::string(kDefaultDatabase);
  CancelToken cancel = {};
};

// Such as `/a/b`.
std::string NamespacePath(const std::string& database);

}  // namespace colonnade::hql
