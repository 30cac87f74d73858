#include "tables/wide/mapping.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <ranges>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "base/error.h"
#include "mirror/layout.h"
#include "scan/value_ranges.h"
#include "tables/wide/wide_name.h"
#include "types/delimited.h"

namespace colonnade {
namespace {

// Up to this many rows are read from the cells faster than a mirror is brought up to date.
constexpr size_t kMaxKeysReadDirectly = 100;

constexpr std::string_view kMappingProperty = "hbase.columns.mapping";
constexpr std::string_view kWideTableProperty = "hbase.table.name";

// Sets it where it was declared.
void SetMappingProperty(SqlTable& table, std::string_view name, std::string value) {
  const std::string key(name);
  const bool in_serde = table.serde_properties.contains(key) && !table.properties.contains(key);
  (in_serde ? table.serde_properties : table.properties)[key] = std::move(value);
  table.mapping = ParseMapping(table);
}

bool IsBinary(std::string_view storage, bool by_default, std::string_view entry) {
  if (storage == "-") return by_default;
  if (!storage.empty() && std::string_view("binary").starts_with(storage)) return true;
  if (!storage.empty() && std::string_view("string").starts_with(storage)) return false;
  Fail(ErrorCode::kInvalid, "`{}` has the unknown storage type `{}`. Use string or binary.", entry,
       storage);
}

bool IsTrue(const SqlTable& table, std::string_view property, std::string_view by_default) {
  return absl::EqualsIgnoreCase(table.Property(property).value_or(by_default), "true");
}

// `place` is an entry without its storage type.
ColumnMapping ParsePlace(std::string_view place, const SqlTable& table) {
  if (place == ":key") return {.kind = ColumnMapping::Kind::kKey};
  if (place == ":timestamp") return {.kind = ColumnMapping::Kind::kTimestamp};
  const size_t colon = place.find(':');
  if (colon == 0 || colon == std::string_view::npos) {
    Fail(ErrorCode::kInvalid, "The entry `{}` of {} is not family:qualifier, :key or :timestamp",
         place, kMappingProperty);
  }
  std::string_view qualifier = place.substr(colon + 1);
  const bool is_map =
      qualifier.empty() || (IsTrue(table, "hbase.columns.mapping.regex.matching", "true") &&
                            absl::ConsumeSuffix(&qualifier, ".*"));
  return {.kind = is_map ? ColumnMapping::Kind::kMap : ColumnMapping::Kind::kCell,
          .cell = {std::string(place.substr(0, colon)), std::string(qualifier), is_map},
          .hides_prefix = is_map && IsTrue(table, "hbase.columns.mapping.prefix.hide", "false")};
}

// Hive would hand such a column to Java code.
void RefuseCustomEncodings(const SqlTable& table, const ColumnMapping& mapping) {
  const std::string cell = mapping.cell.family + "." + mapping.cell.qualifier;
  for (const std::string& property :
       mapping.kind == ColumnMapping::Kind::kKey
           ? std::vector<std::string>{"hbase.composite.key.class", "hbase.composite.key.factory"}
           : std::vector<std::string>{"hbase.struct.serialization.class",
                                      cell + ".serialization.type"}) {
    if (!table.Property(property)) continue;
    Fail(ErrorCode::kUnsupported,
         "{} is not supported. A nested value is delimited text: declare ROW FORMAT DELIMITED, or "
         "map the bytes to a STRING",
         property);
  }
}

ColumnMapping ParseEntry(std::string_view entry, const SqlColumn& column, const SqlTable& table) {
  constexpr std::string_view kStorage = "hbase.table.default.storage.type";
  const bool binary = IsBinary(table.Property(kStorage).value_or("-"), false, kStorage);
  const size_t hash = entry.find('#');
  ColumnMapping mapping = ParsePlace(entry.substr(0, hash), table);
  const TypeId type = column.type.id;
  if (mapping.kind == ColumnMapping::Kind::kTimestamp && type != TypeId::kBigInt &&
      type != TypeId::kTimestamp) {
    Fail(ErrorCode::kInvalid,
         "Column `{}` is mapped to :timestamp, so it must be BIGINT or TIMESTAMP", column.name);
  }
  if (mapping.kind == ColumnMapping::Kind::kMap && type != TypeId::kMap) {
    Fail(ErrorCode::kInvalid, "Column `{}` is mapped to many cells by `{}`, so it must be a MAP",
         column.name, entry);
  }
  const bool is_map = type == TypeId::kMap;
  const std::string_view storage = hash != std::string_view::npos ? entry.substr(hash + 1)
                                   : is_map                       ? "-:-"
                                                                  : "-";
  const size_t colon = storage.find(':');
  if (is_map != (colon != std::string_view::npos)) {
    Fail(ErrorCode::kInvalid,
         "In `{}`: a MAP, and nothing else, takes two storage types, as in #s:b", entry);
  }
  mapping.binary = IsBinary(storage.substr(is_map ? colon + 1 : 0), binary, entry);
  mapping.binary_keys = is_map && IsBinary(storage.substr(0, colon), binary, entry);
  if (column.type.is_nested()) {
    RefuseCustomEncodings(table, mapping);
    mapping.delimiters = std::make_shared<const Delimiters>(
        Delimiters::From([&](const std::string& name) { return table.Property(name); }));
    // Throws now if the type has too many levels.
    DecodeCells(Vector(TypeId::kString, 0), column.type, mapping);
  }
  return mapping;
}

TableName WideTableName(const SqlTable& table) {
  const std::optional<std::string_view> name = table.Property(kWideTableProperty);
  if (!name) {
    const auto& [database, own] = table.name;
    return {std::string(kDefaultDatabase),
            database == kDefaultDatabase ? own : database + "." + own};
  }
  return ParseWideName(*name);
}

}  // namespace

TableMapping ParseMapping(const SqlTable& table) {
  const std::optional<std::string_view> text = table.Property(kMappingProperty);
  if (!text) {
    Fail(ErrorCode::kInvalid,
         "The table needs WITH SERDEPROPERTIES ('{}' = ':key,family:qualifier,...')",
         kMappingProperty);
  }
  if (table.partition_columns > 0)
    Fail(ErrorCode::kInvalid, "A mapped table cannot be partitioned");

  std::vector<std::string_view> entries;
  for (const auto entry : std::views::split(*text, ',')) {
    entries.push_back(absl::StripAsciiWhitespace({entry.begin(), entry.end()}));
  }
  const auto count = [&](ColumnMapping::Kind kind) {
    return std::ranges::count(entries, kind, [&](std::string_view entry) {
      return ParsePlace(entry.substr(0, entry.find('#')), table).kind;
    });
  };
  if (count(ColumnMapping::Kind::kKey) == 0) entries.insert(entries.begin(), ":key");
  if (count(ColumnMapping::Kind::kKey) > 1 || count(ColumnMapping::Kind::kTimestamp) > 1) {
    Fail(ErrorCode::kInvalid, "{} may name :key and :timestamp only once", kMappingProperty);
  }
  if (entries.size() != table.columns.size()) {
    Fail(ErrorCode::kInvalid, "The table has {} columns, but {} has {} entries, counting the key",
         table.columns.size(), kMappingProperty, entries.size());
  }
  if (count(ColumnMapping::Kind::kCell) + count(ColumnMapping::Kind::kMap) == 0) {
    Fail(ErrorCode::kInvalid, "{} must name a family:qualifier beside the key", kMappingProperty);
  }
  TableMapping mapping{.wide_table = WideTableName(table)};
  for (size_t i = 0; i < entries.size(); ++i) {
    mapping.columns.push_back(ParseEntry(entries[i], table.columns[i], table));
  }
  return mapping;
}

void MapOtherWideTable(SqlTable& table, const TableName& wide_table) {
  const auto& [database, name] = wide_table;
  const bool bare = database == kDefaultDatabase && name.find(':') == std::string::npos;
  SetMappingProperty(table, kWideTableProperty, bare ? name : database + ":" + name);
}

void MapOtherFamilies(SqlTable& table, const std::map<std::string, std::string>& new_names) {
  const std::string text(table.Property(kMappingProperty).value_or(""));
  std::string rewritten;
  for (const auto part : std::views::split(text, ',')) {
    std::string entry(absl::StripAsciiWhitespace({part.begin(), part.end()}));
    const auto renamed = new_names.find(entry.substr(0, entry.find(':')));
    if (renamed != new_names.end()) {
      const auto& [old_name, new_name] = *renamed;
      if (new_name.find_first_of(",#") != std::string::npos ||
          absl::StripAsciiWhitespace(new_name) != new_name) {
        Fail(ErrorCode::kInvalid, "Table `{}` maps family '{}', and a mapping cannot name '{}'",
             table.name.name, old_name, new_name);
      }
      entry.replace(0, old_name.size(), new_name);
    }
    rewritten += (rewritten.empty() ? "" : ",") + entry;
  }
  SetMappingProperty(table, kMappingProperty, std::move(rewritten));
}

TableSchema SchemaFor(const TableMapping& mapping) {
  TableSchema schema;
  for (const ColumnMapping& column : mapping.columns) {
    if (!column.cell.family.empty() && FindFamily(schema, column.cell.family) == 0) {
      schema.families.push_back({.name = column.cell.family});
    }
  }
  return schema;
}

bool SameMapping(const SqlTable& a, const SqlTable& b) {
  return a.ColumnTypes() == b.ColumnTypes() &&
         a.mapping.value().columns == b.mapping.value().columns;
}

std::optional<std::vector<std::string>> NamedKeys(const ExprPtr& filter,
                                                  const MirrorLayout& layout) {
  const std::optional<size_t> key = layout.raw_key_column();
  const auto ranges = key ? RangesOf(filter, static_cast<ColumnId>(*key)) : std::nullopt;
  if (!ranges || ranges->size() > kMaxKeysReadDirectly) return std::nullopt;
  std::vector<std::string> keys;
  for (const ValueRange& range : *ranges) {
    if (range.low != range.high || !std::holds_alternative<std::string>(range.low)) return {};
    keys.push_back(std::get<std::string>(range.low));
  }
  return keys;
}

}  // namespace colonnade
