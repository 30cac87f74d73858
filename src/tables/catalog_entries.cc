#include "tables/catalog_entries.h"

#include <nlohmann/json.hpp>

#include "base/error.h"

namespace colonnade {

using Json = nlohmann::json;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(FamilySchema, name, group, max_versions,
                                                min_versions, ttl_seconds, oldest_first,
                                                keep_deleted, counter, dropped, value_index,
                                                qualifier_index, options, added_in, history_since)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(AccessGroup, name, options, head_space, chunk_space,
                                                old_head_space, old_chunk_space)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(TableSchema, families, groups, time_unit,
                                                history_seconds, enabled, options, generation,
                                                dictionary_space, log_space, index_space,
                                                history_since)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(TableName, database, name)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(TableSnapshot, table, created_at, schema)

// NOLINTBEGIN(misc-use-internal-linkage,readability-identifier-naming): the library finds these.
void to_json(Json& json, const Type& type);
void from_json(const Json& json, Type& type);
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Field, name, type)

void to_json(Json& json, const Type& type) {
  json = {{"id", type.id},
          {"precision", type.precision},
          {"scale", type.scale},
          {"length", type.length}};
  if (type.fields) json["fields"] = *type.fields;
}

void from_json(const Json& json, Type& type) {
  json.at("id").get_to(type.id);
  json.at("precision").get_to(type.precision);
  json.at("scale").get_to(type.scale);
  json.at("length").get_to(type.length);
  if (json.contains("fields"))
    type = Type::Nested(type.id, json["fields"].get<std::vector<Field>>());
}
// NOLINTEND(misc-use-internal-linkage,readability-identifier-naming)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(SqlColumn, name, type, comment)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(SqlTable, id, columns, partition_columns, external,
                                                comment, stored_as, serde, serde_properties,
                                                properties)

namespace {

constexpr int kVersion = 1;

std::string Encode(Json json) {
  json["version"] = kVersion;
  std::string bytes;
  Json::to_cbor(json, bytes);
  return bytes;
}

Json Decode(std::string_view entry) {
  Json json = Json::from_cbor(entry);
  if (json.at("version") != kVersion) {
    Fail(ErrorCode::kUnsupported, "The catalog has a newer format. Use a newer Colonnade.");
  }
  return json;
}

}  // namespace

std::string EntryKey(EntryKind kind, const TableName& name) {
  const std::string key = static_cast<char>(kind) + name.database;
  return kind == EntryKind::kDatabase || kind == EntryKind::kSnapshot ? key
                                                                      : key + '\0' + name.name;
}

TableName NameInEntryKey(std::string_view key) {
  const size_t end = std::min(key.find('\0'), key.size());
  return {std::string(key.substr(1, end - 1)),
          std::string(key.substr(std::min(end + 1, key.size())))};
}

std::string EncodeEntry(const TableSchema& schema) { return Encode(schema); }

std::string EncodeEntry(const SqlTable& table) {
  Json json = table;
  json["mapped"] = table.mapping.has_value();
  return Encode(std::move(json));
}

std::string EncodeEntry(const TableSnapshot& snapshot) { return Encode(snapshot); }

TableSnapshot DecodeSnapshot(std::string_view entry) { return Decode(entry).get<TableSnapshot>(); }

TableSchema DecodeWideTable(std::string_view entry) { return Decode(entry).get<TableSchema>(); }

SqlTable DecodeSqlTable(const TableName& name, std::string_view entry) {
  const Json json = Decode(entry);
  auto table = json.get<SqlTable>();
  table.name = name;
  if (json.at("mapped").get<bool>()) table.mapping = ParseMapping(table);
  return table;
}

}  // namespace colonnade
