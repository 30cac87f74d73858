#include "hbase_gateway/thrift2/families.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "hbase_gateway/core/faults.h"
#include "hbase_rules/families.h"
#include "tables/catalog/catalog.h"

namespace colonnade::hbase {
namespace {

using thrift2::Family;
using Codes = std::span<const std::string_view>;

// A code is a place in one of these.
constexpr auto kBloomFilters =
    std::to_array<std::string_view>({"NONE", "ROW", "ROWCOL", "ROWPREFIX_FIXED_LENGTH"});
constexpr auto kCompressions =
    std::to_array<std::string_view>({"LZO", "GZ", "NONE", "SNAPPY", "LZ4", "BZIP2", "ZSTD"});
constexpr auto kEncodings = std::to_array<std::string_view>(
    {"NONE", "", "PREFIX", "DIFF", "FAST_DIFF", "", "", "ROW_INDEX_V1"});
constexpr auto kKeepings = std::to_array<std::string_view>({"FALSE", "TRUE", "TTL"});

std::string Decoded(int32_t code, Codes codes) {
  if (code < 0 || std::cmp_greater_equal(code, codes.size()) || codes[code].empty()) {
    throw BadArgument(fmt::format("An option of the column family has the unknown code {}", code));
  }
  return std::string(codes[code]);
}

int32_t Encoded(std::string_view value, Codes codes) {
  const auto found = std::ranges::find_if(
      codes, [&](std::string_view code) { return absl::EqualsIgnoreCase(code, value); });
  return (found != codes.end() ? found : std::ranges::find(codes, "NONE")) - codes.begin();
}

// The fields take precedence over the attributes.
OptionMap OptionsIn(const Family& family) {
  OptionMap options = family.attributes;
  const auto& has = family.__isset;
  if (has.versions) options["VERSIONS"] = fmt::to_string(family.versions);
  if (has.min_versions) options["MIN_VERSIONS"] = fmt::to_string(family.min_versions);
  if (has.ttl_seconds) options["TTL"] = fmt::to_string(family.ttl_seconds);
  if (has.block_bytes) options["BLOCKSIZE"] = fmt::to_string(family.block_bytes);
  if (has.block_cache) options["BLOCKCACHE"] = fmt::to_string(family.block_cache);
  if (has.in_memory) options["IN_MEMORY"] = fmt::to_string(family.in_memory);
  if (has.replication_scope)
    options["REPLICATION_SCOPE"] = fmt::to_string(family.replication_scope);
  if (has.bloom_filter_code) {
    options["BLOOMFILTER"] = Decoded(family.bloom_filter_code, kBloomFilters);
  }
  if (has.compression_code)
    options["COMPRESSION"] = Decoded(family.compression_code, kCompressions);
  if (has.encoding_code) options["DATA_BLOCK_ENCODING"] = Decoded(family.encoding_code, kEncodings);
  if (has.keep_deleted_code) {
    options["KEEP_DELETED_CELLS"] = Decoded(family.keep_deleted_code, kKeepings);
  }
  return options;
}

Family WireFamilyOf(const FamilySchema& schema) {
  const OptionMap options = FamilyOptionsOf(schema);
  Family family;
  family.name = schema.name;
  family.__set_attributes(options);
  family.__set_versions(VersionsOf(schema));
  family.__set_min_versions(static_cast<int32_t>(schema.min_versions));
  family.__set_ttl_seconds(TtlSecondsOf(schema));
  family.__set_keep_deleted_code(schema.keep_deleted ? 1 : 0);
  family.__isset.block_bytes = absl::SimpleAtoi(options.at("BLOCKSIZE"), &family.block_bytes);
  family.__isset.replication_scope =
      absl::SimpleAtoi(options.at("REPLICATION_SCOPE"), &family.replication_scope);
  family.__isset.block_cache = absl::SimpleAtob(options.at("BLOCKCACHE"), &family.block_cache);
  family.__isset.in_memory = absl::SimpleAtob(options.at("IN_MEMORY"), &family.in_memory);
  family.__set_bloom_filter_code(Encoded(options.at("BLOOMFILTER"), kBloomFilters));
  family.__set_compression_code(Encoded(options.at("COMPRESSION"), kCompressions));
  family.__set_encoding_code(Encoded(options.at("DATA_BLOCK_ENCODING"), kEncodings));
  return family;
}

}  // namespace

TableName NameOf(const thrift2::TableName& name) {
  return {name.space.empty() ? std::string(kDefaultDatabase) : name.space, name.name};
}

thrift2::TableName WireNameOf(const TableName& name) {
  thrift2::TableName wire;
  wire.__set_space(name.database);
  wire.name = name.name;
  return wire;
}

void SetFamily(const Family& family, TableSchema& schema) {
  FamilySchema& target = FindOrAddFamily(family.name, schema);
  ResetFamilyOptions(target);
  for (const auto& [key, value] : OptionsIn(family)) SetFamilyOption(key, value, target);
}

void SetFamilies(const thrift2::Table& table, TableSchema& schema) {
  for (FamilySchema& family : schema.families) {
    family.dropped |= std::ranges::count(table.families, family.name, &Family::name) == 0;
  }
  for (const Family& family : table.families) SetFamily(family, schema);
}

thrift2::Table DescriptorOf(const TableName& name, const TableSchema& schema) {
  thrift2::Table table;
  table.name = WireNameOf(name);
  table.__isset.families = true;
  for (const FamilySchema& family : LiveFamilies(schema)) {
    table.families.push_back(WireFamilyOf(family));
  }
  return table;
}

}  // namespace colonnade::hbase
