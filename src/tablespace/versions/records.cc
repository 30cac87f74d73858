#include "tablespace/versions/records.h"

#include <functional>

#include "base/coding.h"
#include "base/error.h"

namespace colonnade::tablespace {
namespace {

constexpr char kRecordFormat = 1;
constexpr char kLedgerKey = 'N';
constexpr char kServedKey = 'C';
constexpr char kVersionKey = 'V';

std::string KeyOf(const VersionRecord& version) {
  std::string key(1, kVersionKey);
  AppendBigEndian(key, version.number);
  return key + version.tablespace;
}

void ForEachRecord(const Store& store, const Snapshot* snapshot, char kind,
                   const std::function<void(ByteReader key, ByteReader value)>& visit) {
  const auto cursor =
      store.Scan(Store::kRootSpace, {{kind}, {static_cast<char>(kind + 1)}}, snapshot);
  while (const KeyValue* entry = cursor->Next()) {
    ByteReader value(entry->value);
    if (value.Byte() != kRecordFormat) {
      Fail(ErrorCode::kUnsupported, "The tablespaces have a newer format. Use a newer Colonnade.");
    }
    visit(ByteReader(entry->key.substr(1)), value);
  }
}

VersionRecord ReadVersion(ByteReader key, ByteReader in) {
  VersionRecord version{.number = key.BigEndian()};
  version.tablespace = key.rest();
  version.created_millis = static_cast<int64_t>(in.Varint());
  version.source = in.Sized();
  version.description.map = PartitionMap::FromJson(in.Sized());
  for (uint64_t left = in.Varint(); left > 0; --left) {
    version.description.init_statements.emplace_back(in.Sized());
  }
  for (uint64_t left = in.Varint(); left > 0; --left) {
    const auto shard = static_cast<int>(in.Varint());
    version.file_bytes[shard] = in.Varint();
  }
  for (uint64_t tables = in.Varint(); tables > 0; --tables) {
    TableSchema& table = version.tables.emplace_back();
    table.name = in.Sized();
    for (uint64_t columns = in.Varint(); columns > 0; --columns) {
      table.columns.push_back({std::string(in.Sized()), static_cast<Affinity>(in.Byte())});
    }
  }
  if (!in.done()) version.replication = in.Varint();
  return version;
}

}  // namespace

Records ReadRecords(const Store& store, const Snapshot* snapshot) {
  Records records;
  ForEachRecord(store, snapshot, kLedgerKey, [&](ByteReader /*key*/, ByteReader in) {
    records.ledger = {in.Varint(), in.Varint()};
  });
  ForEachRecord(store, snapshot, kServedKey, [&](ByteReader key, ByteReader in) {
    records.served.emplace(key.rest(), in.Varint());
  });
  ForEachRecord(store, snapshot, kVersionKey, [&](ByteReader key, ByteReader in) {
    records.versions.push_back(ReadVersion(key, in));
  });
  return records;
}

void PutLedger(const Ledger& ledger, WriteBatch& batch) {
  std::string out(1, kRecordFormat);
  AppendVarint(out, ledger.deploys);
  AppendVarint(out, ledger.kept_versions);
  batch.Put(Store::kRootSpace, std::string(1, kLedgerKey), out);
}

void PutServed(const VersionRecord& version, WriteBatch& batch) {
  std::string out(1, kRecordFormat);
  AppendVarint(out, version.number);
  batch.Put(Store::kRootSpace, kServedKey + version.tablespace, out);
}

void DeleteServed(const std::string& tablespace, WriteBatch& batch) {
  batch.Delete(Store::kRootSpace, kServedKey + tablespace);
}

void PutVersion(const VersionRecord& version, WriteBatch& batch) {
  std::string out(1, kRecordFormat);
  AppendVarint(out, version.created_millis);
  AppendSized(out, version.source);
  AppendSized(out, version.description.map.ToJson());
  AppendVarint(out, version.description.init_statements.size());
  for (const std::string& sql : version.description.init_statements) AppendSized(out, sql);
  AppendVarint(out, version.file_bytes.size());
  for (const auto& [shard, bytes] : version.file_bytes) {
    AppendVarint(out, shard);
    AppendVarint(out, bytes);
  }
  AppendVarint(out, version.tables.size());
  for (const TableSchema& table : version.tables) {
    AppendSized(out, table.name);
    AppendVarint(out, table.columns.size());
    for (const ColumnSchema& column : table.columns) {
      AppendSized(out, column.name);
      out.push_back(static_cast<char>(column.affinity));
    }
  }
  if (version.replication != 1) AppendVarint(out, version.replication);
  batch.Put(Store::kRootSpace, KeyOf(version), out);
}

void DeleteVersion(const VersionRecord& version, WriteBatch& batch) {
  batch.Delete(Store::kRootSpace, KeyOf(version));
}

}  // namespace colonnade::tablespace
