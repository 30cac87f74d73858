#include "tables/catalog/catalog_entries.h"

#include <functional>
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
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Constraint, kind, name, columns, expression,
                                                enforced, rely, parent_database, parent_table,
                                                parent_columns)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ViewDefinition, query, database, query_columns,
                                                materialized)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(SqlTable, id, columns, partition_columns, external,
                                                comment, stored_as, serde, serde_properties,
                                                properties, location, constraints)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(DatabaseInfo, comment, properties)

namespace {

constexpr int kEntryVersion = 2;

enum class EntryKind : char { kDatabase = 'D', kWideTable = 'W', kSqlTable = 'T', kSnapshot = 'S' };

std::string KeyOfName(const TableName& name) { return name.database + '\0' + name.name; }

TableName NameOfKey(std::string_view key) {
  const size_t end = key.find('\0');
  return {std::string(key.substr(0, end)), std::string(key.substr(end + 1))};
}

Json JsonOf(const auto& definition) { return definition; }

Json JsonOf(const SqlTable& table) {
  Json json = table;
  json["mapped"] = table.mapping.has_value();
  if (table.view) json["view"] = *table.view;
  return json;
}

SqlTable SqlTableOf(const TableName& name, const Json& json) {
  auto table = json.get<SqlTable>();
  table.name = name;
  if (json.at("mapped").get<bool>()) table.mapping = ParseMapping(table);
  if (json.contains("view")) table.view = json["view"].get<ViewDefinition>();
  return table;
}

template <typename Definition>
void WriteEntry(EntryKind kind, const std::string& name,
                const std::shared_ptr<const Definition>& definition, WriteBatch& batch) {
  const std::string key = static_cast<char>(kind) + name;
  if (!definition) {
    batch.Delete(Store::kRootSpace, key);
    return;
  }
  Json json = JsonOf(*definition);
  json["version"] = kEntryVersion;
  std::string bytes;
  Json::to_cbor(json, bytes);
  batch.Put(Store::kRootSpace, key, bytes);
}

void ForEachEntry(const Store& store, const Snapshot* at, EntryKind kind,
                  const std::function<void(const std::string& name, const Json&)>& visit) {
  const auto letter = static_cast<char>(kind);
  const auto cursor =
      store.Scan(Store::kRootSpace, {{letter}, {static_cast<char>(letter + 1)}}, at);
  while (const KeyValue* entry = cursor->Next()) {
    const Json json = entry->value.empty() ? Json::object() : Json::from_cbor(entry->value);
    if (json.value("version", 1) > kEntryVersion) {
      Fail(ErrorCode::kUnsupported, "The catalog has a newer format. Use a newer Colonnade.");
    }
    visit(std::string(entry->key.substr(1)), json);
  }
}

template <typename Entries>
Entries Differences(const Entries& held, const Entries& stored) {
  Entries changed;
  for (const auto& [key, definition] : held) {
    if (!stored.contains(key)) changed[key] = nullptr;
  }
  for (const auto& [key, definition] : stored) {
    const auto old = held.find(key);
    if (old == held.end() || JsonOf(*old->second) != JsonOf(*definition)) changed[key] = definition;
  }
  return changed;
}

}  // namespace

CatalogEntries ChangeBetween(const CatalogEntries& held, const CatalogEntries& stored) {
  CatalogEntries changed{Differences(held.databases, stored.databases),
                         Differences(held.wide_tables, stored.wide_tables),
                         Differences(held.sql_tables, stored.sql_tables),
                         Differences(held.snapshots, stored.snapshots)};
  std::erase_if(changed.sql_tables, [](const auto& entry) { return entry.first.session != 0; });
  // Revisions are not stored, so every change counts as one.
  std::map<uint64_t, uint64_t> revisions;
  for (const auto& [key, table] : held.sql_tables) revisions[table->id] = table->revision + 1;
  for (auto& [key, table] : changed.sql_tables) {
    if (!table) continue;
    SqlTable revised = *table;
    revised.revision = revisions[table->id];
    table = std::make_shared<const SqlTable>(std::move(revised));
  }
  return changed;
}

std::optional<TableSchema> ReadWideSchema(const Store& store, SpaceId log_space,
                                          const Snapshot& at) {
  std::optional<TableSchema> found;
  ForEachEntry(store, &at, EntryKind::kWideTable, [&](const std::string&, const Json& json) {
    if (json.at("log_space") == log_space) found = json.get<TableSchema>();
  });
  return found;
}

CatalogEntries ReadEntries(const Store& store, const Snapshot* at) {
  CatalogEntries entries;
  ForEachEntry(store, at, EntryKind::kDatabase, [&](const std::string& name, const Json& json) {
    entries.databases[name] = std::make_shared<const DatabaseInfo>(json.get<DatabaseInfo>());
  });
  ForEachEntry(store, at, EntryKind::kWideTable, [&](const std::string& key, const Json& json) {
    entries.wide_tables[NameOfKey(key)] =
        std::make_shared<const TableSchema>(json.get<TableSchema>());
  });
  ForEachEntry(store, at, EntryKind::kSqlTable, [&](const std::string& key, const Json& json) {
    const TableName name = NameOfKey(key);
    entries.sql_tables[{0, name}] = std::make_shared<const SqlTable>(SqlTableOf(name, json));
  });
  ForEachEntry(store, at, EntryKind::kSnapshot, [&](const std::string& name, const Json& json) {
    entries.snapshots[name] = std::make_shared<const TableSnapshot>(json.get<TableSnapshot>());
  });
  return entries;
}

void WriteEntries(const CatalogEntries& changed, WriteBatch& batch) {
  for (const auto& [name, info] : changed.databases) {
    WriteEntry(EntryKind::kDatabase, name, info, batch);
  }
  for (const auto& [name, schema] : changed.wide_tables) {
    WriteEntry(EntryKind::kWideTable, KeyOfName(name), schema, batch);
  }
  for (const auto& [key, table] : changed.sql_tables) {
    if (key.session == 0) WriteEntry(EntryKind::kSqlTable, KeyOfName(key.name), table, batch);
  }
  for (const auto& [name, snapshot] : changed.snapshots) {
    WriteEntry(EntryKind::kSnapshot, name, snapshot, batch);
  }
}

}  // namespace colonnade
