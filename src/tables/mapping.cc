#include "tables/mapping.h"

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "mirror/layout.h"
#include "scan/value_ranges.h"
#include "tables/wide_name.h"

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

std::string_view Trimmed(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

bool IsBinary(std::string_view storage, bool by_default, std::string_view entry) {
  if (storage == "-") return by_default;
  if (!storage.empty() && std::string_view("binary").starts_with(storage)) return true;
  if (!storage.empty() && std::string_view("string").starts_with(storage)) return false;
  Fail(ErrorCode::kInvalid, "`{}` has the unknown storage type `{}`. Use string or binary.", entry,
       storage);
}

ColumnMapping ParseEntry(std::string_view entry, bool binary_by_default) {
  const size_t hash = entry.find('#');
  const std::string_view column = entry.substr(0, hash);
  const size_t colon = column.find(':');
  ColumnMapping mapping;
  if (column == ":key") {
    mapping.kind = ColumnMapping::Kind::kKey;
  } else if (column == ":timestamp") {
    mapping.kind = ColumnMapping::Kind::kTimestamp;
  } else if (colon == 0 || colon == std::string_view::npos) {
    Fail(ErrorCode::kInvalid, "The entry `{}` of {} is not family:qualifier, :key or :timestamp",
         entry, kMappingProperty);
  } else if (colon + 1 == column.size() || column.ends_with(".*")) {
    Fail(ErrorCode::kUnsupported,
         "Mapping `{}` to a MAP is not supported yet. Map each qualifier to a column.", entry);
  } else {
    mapping.cell = {std::string(column.substr(0, colon)), std::string(column.substr(colon + 1))};
  }
  mapping.binary = hash == std::string_view::npos
                       ? binary_by_default
                       : IsBinary(entry.substr(hash + 1), binary_by_default, entry);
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
  constexpr std::string_view kStorage = "hbase.table.default.storage.type";
  const bool binary = IsBinary(table.Property(kStorage).value_or("-"), false, kStorage);

  TableMapping mapping{.wide_table = WideTableName(table)};
  std::vector<ColumnMapping>& entries = mapping.columns;
  for (const auto entry : std::views::split(*text, ',')) {
    entries.push_back(ParseEntry(Trimmed({entry.begin(), entry.end()}), binary));
  }
  const auto count = [&](ColumnMapping::Kind kind) {
    return std::ranges::count(entries, kind, &ColumnMapping::kind);
  };
  if (count(ColumnMapping::Kind::kKey) == 0) {
    entries.insert(entries.begin(), {.kind = ColumnMapping::Kind::kKey, .binary = binary});
  }
  if (count(ColumnMapping::Kind::kKey) > 1 || count(ColumnMapping::Kind::kTimestamp) > 1) {
    Fail(ErrorCode::kInvalid, "{} may name :key and :timestamp only once", kMappingProperty);
  }
  if (entries.size() != table.columns.size()) {
    Fail(ErrorCode::kInvalid, "The table has {} columns, but {} has {} entries, counting the key",
         table.columns.size(), kMappingProperty, entries.size());
  }
  if (count(ColumnMapping::Kind::kCell) == 0) {
    Fail(ErrorCode::kInvalid, "{} must name a family:qualifier beside the key", kMappingProperty);
  }
  for (size_t i = 0; i < entries.size(); ++i) {
    const TypeId type = table.columns[i].type.id;
    if (entries[i].kind == ColumnMapping::Kind::kTimestamp && type != TypeId::kBigInt &&
        type != TypeId::kTimestamp) {
      Fail(ErrorCode::kInvalid,
           "Column `{}` is mapped to :timestamp, so it must be BIGINT or TIMESTAMP",
           table.columns[i].name);
    }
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
    std::string entry(Trimmed({part.begin(), part.end()}));
    const auto renamed = new_names.find(entry.substr(0, entry.find(':')));
    if (renamed != new_names.end()) {
      const auto& [old_name, new_name] = *renamed;
      if (new_name.find_first_of(",#") != std::string::npos || Trimmed(new_name) != new_name) {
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
  const auto same = [](const ColumnMapping& x, const ColumnMapping& y) {
    return x.kind == y.kind && x.cell == y.cell && x.binary == y.binary;
  };
  return a.ColumnTypes() == b.ColumnTypes() &&
         std::ranges::equal(a.mapping.value().columns, b.mapping.value().columns, same);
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
