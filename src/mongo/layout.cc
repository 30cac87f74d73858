#include "mongo/layout.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/random_bytes.h"

namespace colonnade::mongo {
namespace {

constexpr size_t kSpaceDigits = 8;
constexpr int64_t kNamespaceExists = 48;
constexpr int kBellBytes = 64 << 10;
constexpr size_t kSecretBytes = 32;

constexpr std::array kCollections = {kEntries, kPieces,  kChanges, kStaged,
                                     kNodes,   kLatches, kBells,   kSettings};

Bson TheSettings() { return One("_id", "cluster"); }

Settings SettingsOf(Value stored) {
  return {std::string(stored["identity"].Bytes()), std::string(stored["secret"].Bytes()),
          std::string(stored["storage"].Bytes()), stored["clock"].Number(), stored["whole"].Flag()};
}

void RequireUnused(const Link& link) {
  const Bson listed = link.Run({{"listCollections", 1}, {"nameOnly", true}});
  for (const Value& collection : Link::Found(listed)) {
    const std::string_view name = collection["name"].Bytes();
    if (name.starts_with("system.") || std::ranges::count(kCollections, name) > 0) continue;
    Fail(ErrorCode::kInvalid,
         "MongoDB's database `{}` is not Colonnade's: it has the collection `{}`. Name a new one",
         link.database(), name);
  }
}

// Each step can be repeated, by several nodes at once.
void MakeCollections(const Link& link, bool is_sharded) {
  for (const std::string_view name : kCollections) {
    Bson create = One("create", name);
    if (name == kBells) create.Add("capped", true).Add("size", kBellBytes);
    try {
      link.Change(std::move(create));
    } catch (const ServerError& error) {
      if (error.server_code() != kNamespaceExists) throw;
    }
  }
  const auto index = [&](const char* collection, const char* field, Bson options) {
    options.Add("key", One(field, 1)).Add("name", field);
    link.Change({{"createIndexes", collection}, {"indexes", Bson::List({options})}});
  };
  index(kEntries, "s", One("sparse", true));
  index(kStaged, "c", Bson());
  index(kLatches, "writer", One("sparse", true));
  // A cursor on an empty collection would not wait.
  link.Change({{"insert", kBells}, {"documents", Bson::List({One("to", Bson::List())})}});
  if (!is_sharded) return;
  link.RunAsAdmin({{"shardCollection", fmt::format("{}.{}", link.database(), kEntries)},
                   {"key", One("_id", 1)}});
}

}  // namespace

std::string EntryId(SpaceId space, std::string_view key) {
  std::string id = fmt::format("{:08x}:", space);
  for (const char c : key) {
    const auto byte = static_cast<uint8_t>(c);
    if (byte <= 1) {
      id += {'\1', static_cast<char>(byte + 1)};
    } else if (byte < 0x80) {
      id += c;
    } else {
      id += {static_cast<char>(0xc0 | byte >> 6), static_cast<char>(0x80 | (byte & 0x3f))};
    }
  }
  return id;
}

std::string EndOfSpace(SpaceId space) { return fmt::format("{:08x};", space); }

void AppendKeyOf(std::string_view entry_id, std::string& key) {
  for (size_t i = kSpaceDigits + 1; i < entry_id.size(); ++i) {
    const auto byte = static_cast<uint8_t>(entry_id[i]);
    if ((byte > 1 && byte < 0x80) || i + 1 == entry_id.size()) {
      key += entry_id[i];
    } else {
      const char next = entry_id[++i];
      key += static_cast<char>(byte == 1 ? next - 1 : byte << 6 | (next & 0x3f));
    }
  }
}

Settings OpenLayout(const Link& link, const std::function<std::string()>& storage) {
  const Bson found = link.Find(kSettings, TheSettings());
  if (const auto stored = Link::Found(found); !stored.empty()) return SettingsOf(stored.front());

  const Bson hello = link.RunAsAdmin(One("hello", 1));
  const bool is_sharded = hello["msg"].Bytes() == "isdbgrid";
  if (!is_sharded && !hello["setName"].exists()) {
    Fail(ErrorCode::kInvalid,
         "That MongoDB server stands alone, and so has no transactions. Name a mongos or a replica "
         "set");
  }
  RequireUnused(link);
  const std::string place = storage();
  if (place.empty()) {
    Fail(ErrorCode::kNotFound,
         "MongoDB has no Colonnade database `{}`. To make it, say where its files go: add "
         "?storage=s3://BUCKET/PREFIX to the URL",
         link.database());
  }
  MakeCollections(link, is_sharded);
  const Bson made{{"identity", Value::Binary(RandomBytes(kSecretBytes))},
                  {"secret", Value::Binary(RandomBytes(kSecretBytes))},
                  {"storage", place}};
  return SettingsOf(
      link.Modify(kSettings, TheSettings(), One("$setOnInsert", made), Link::IfAbsent::kInsert)
          .value());
}

void MarkWhole(const Link& link) {
  link.Modify(kSettings, TheSettings(), One("$set", One("whole", true)));
}

void SaveClock(const Link& link, int64_t time) {
  link.Modify(kSettings, TheSettings(), One("$max", One("clock", time)));
}

}  // namespace colonnade::mongo
