#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hbase_gateway/core/client_table.h"

namespace colonnade::hbase::rest {

// What follows the table in a path: `key[/column,...[/[from,]before]]`, where the key may also be
// `start,stop` or `prefix*`.
struct RowPath {
  // The parts are still encoded, so that an escaped comma or star is a part of a name.
  explicit RowPath(std::span<const std::string_view> parts);

  FilteredRead ReadOf(const ClientTable& table, int64_t versions) const;

  std::string key;
  std::optional<KeyRange> rows;  // If it names more than one.
  std::vector<std::string> columns;
  int64_t from = 0;
  int64_t before = kNow;
};

}  // namespace colonnade::hbase::rest
