#include "hbase_gateway/thrift1/translate.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "hbase_gateway/core/admin.h"
#include "hbase_gateway/core/faults.h"
#include "hbase_rules/families.h"
#include "hbase_rules/names.h"

namespace colonnade::hbase {
namespace {

void Copy(const Cell& from, thrift1::Cell& to) {
  to.value = from.value;
  to.timestamp = from.timestamp;
}

std::string Choice(std::string_view what, const std::string& value, std::string_view choices) {
  std::string upper = absl::AsciiStrToUpper(value);
  if (!IsAmong(upper, choices)) {
    throw BadArgument(
        fmt::format("Unknown {} '{}'. These are: {}", what, Printable(value), choices));
  }
  return upper;
}

}  // namespace

FilteredRead ReadOf(const ClientTable& table, std::span<const std::string> columns,
                    int64_t before) {
  FilteredRead read;
  read.cells.columns = ParseColumns(columns);
  read.cells.max_time = table.time().Bound(before);
  return read;
}

ScanRequest RequestOf(const ClientTable& table, const thrift1::Scan& scan) {
  const Direction direction = scan.reversed ? Direction::kReverse : Direction::kForward;
  ScanRequest request{.rows = RowsBetween(scan.start, scan.stop, direction),
                      .direction = direction,
                      .read = ReadOf(table, scan.columns, scan.__isset.before ? scan.before : kNow),
                      .cells_per_result = static_cast<uint64_t>(std::max(scan.cells_per_result, 0)),
                      .sorted_columns = scan.sorted};
  request.read.filter = table.FilterOf(scan.filter);
  return request;
}

Reply::Visit IntoCells(std::vector<thrift1::Cell>& cells) {
  return [&cells](const Cell& cell) { Copy(cell, cells.emplace_back()); };
}

Reply::Visit IntoRows(std::vector<thrift1::RowResult>& rows, bool sorted) {
  return [&rows, sorted](const Cell& cell) {
    if (cell.starts_row) {
      thrift1::RowResult& row = rows.emplace_back();
      row.key = cell.row;
      row.__isset.cells = !sorted;
      row.__isset.sorted_cells = sorted;
    }
    thrift1::RowResult& row = rows.back();
    if (sorted) {
      thrift1::NamedCell& named = row.sorted_cells.emplace_back();
      named.column = ColumnText(cell);
      Copy(cell, named.cell);
    } else {
      Copy(cell, row.cells.try_emplace(row.cells.end(), ColumnText(cell))->second);
    }
  };
}

RowMutation MutationOf(const ClientTable& table, const std::string& key,
                       std::span<const thrift1::Mutation> mutations, int64_t timestamp,
                       const Attributes& attributes) {
  CheckKey(key);
  RowMutation row{key};
  row.cells.reserve(mutations.size());
  const int64_t ttl_millis = TtlMillisOf(attributes);
  for (const thrift1::Mutation& mutation : mutations) {
    if (mutation.is_delete) {
      table.Add(DeletionOf(mutation.column, timestamp), row);
    } else {
      ColumnName column = RequireColumn(mutation.column);
      table.Add({Op::kPut, std::move(column.family), std::move(column.qualifier), mutation.value,
                 timestamp, ttl_millis},
                row);
    }
  }
  return row;
}

void AddFamily(const thrift1::Family& family, TableSchema& schema) {
  const OptionMap options = {
      {"VERSIONS", std::to_string(family.versions)},
      {"TTL", std::to_string(family.ttl_seconds > 0 ? family.ttl_seconds : kUnlimited)},
      {"COMPRESSION",
       Choice("compression", family.compression, "NONE BROTLI BZIP2 GZ LZ4 LZMA LZO SNAPPY ZSTD")},
      {"BLOOMFILTER",
       Choice("Bloom filter", family.bloom_filter, "NONE ROW ROWCOL ROWPREFIX_FIXED_LENGTH")},
      {"IN_MEMORY", fmt::to_string(family.in_memory)},
      {"BLOCKCACHE", fmt::to_string(family.block_cache)}};
  const std::string name = ParseColumn(family.name).family;
  if (FindFamily(schema, name) != 0) {
    throw BadArgument(fmt::format("Column family '{}' is defined twice", Printable(name)));
  }
  try {
    FamilySchema& added = FindOrAddFamily(name, schema);
    for (const auto& [key, value] : options) SetFamilyOption(key, value, added);
    ValidateSchema(schema);
  } catch (const Error& error) {
    throw BadArgument(error.what());
  }
}

thrift1::Family DescriptorOf(const FamilySchema& family) {
  const OptionMap options = FamilyOptionsOf(family);
  thrift1::Family descriptor;
  descriptor.name = family.name + ':';
  descriptor.versions = VersionsOf(family);
  descriptor.ttl_seconds = TtlSecondsOf(family);
  descriptor.compression = absl::AsciiStrToUpper(options.at("COMPRESSION"));
  descriptor.bloom_filter = absl::AsciiStrToUpper(options.at("BLOOMFILTER"));
  descriptor.in_memory = absl::EqualsIgnoreCase(options.at("IN_MEMORY"), "true");
  descriptor.block_cache = absl::EqualsIgnoreCase(options.at("BLOCKCACHE"), "true");
  return descriptor;
}

thrift1::Region RegionOf(const TableName& table) {
  thrift1::Region region;
  region.id = kRegionId;
  region.name = RegionName(table);
  region.version = 1;
  region.host = kRegionHost;
  return region;
}

}  // namespace colonnade::hbase
