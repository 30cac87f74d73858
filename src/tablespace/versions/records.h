#pragma once

// What the store knows of tablespaces. Each change is one batch, so a switch of several tablespaces
// is one commit. The keys are in the root space, and each value starts with the format's version.
//
//   N                       the count of deploys, then how many versions are kept (varints)
//   C NAME                  the number of the version that is served (varint)
//   V NUMBER(8, big) NAME   a VersionRecord: its further fields in order, as varints, sized texts
//                           and counted lists, with the partition map as JSON

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "store/store.h"
#include "tablespace/format/folder.h"
#include "tablespace/format/schema.h"

namespace colonnade::tablespace {

// As in Splout: (the count of deploys << 32) + seconds since 1970.
using VersionNumber = uint64_t;

inline constexpr size_t kUsualKeptVersions = 10;

struct VersionRecord {
  std::string tablespace;
  VersionNumber number = 0;
  int64_t created_millis = 0;
  std::string source;  // Where it was copied from.
  FolderDescription description;
  std::map<int, uint64_t> file_bytes;  // By shard.
  // Only the names of tables, and the names and affinities of columns: enough for HiveQL's catalog,
  // so that opening a database reads no partition.
  std::vector<TableSchema> tables;
  size_t replication =
      1;  // How many nodes of a cluster keep each partition. Stored unless it is 1.
};

struct Ledger {
  uint64_t deploys = 0;
  size_t kept_versions = kUsualKeptVersions;
};

struct Records {
  Ledger ledger;
  std::map<std::string, VersionNumber> served;
  std::vector<VersionRecord> versions;
};

// Throws kDamaged, or kUnsupported for a newer format.
Records ReadRecords(const Store& store, const Snapshot* snapshot = nullptr);

void PutLedger(const Ledger& ledger, WriteBatch& batch);
void PutServed(const VersionRecord& version, WriteBatch& batch);
void DeleteServed(const std::string& tablespace, WriteBatch& batch);
void PutVersion(const VersionRecord& version, WriteBatch& batch);
void DeleteVersion(const VersionRecord& version, WriteBatch& batch);

}  // namespace colonnade::tablespace
