#include "store/rocks_staging.h"

#include <rocksdb/db.h>
#include <rocksdb/snapshot.h>
#include <rocksdb/sst_file_writer.h>

#include <map>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

#include "base/file.h"
#include "store/scratch_dir.h"

namespace colonnade {
namespace {

constexpr uint64_t kFileBytes = uint64_t{128} << 20;
constexpr size_t kLogPieceBytes = size_t{64} << 10;

// What has been staged. A log's keys wait in plain files, as a series of sized pieces, because
// their entries cannot be named until the commit has its position.
struct StagedFiles {
  std::vector<std::string> tables;
  std::multimap<SpaceId, std::filesystem::path> changed_keys;
};

class PartWriter final : public WriteSink {
 public:
  PartWriter(const rocksdb::Options& options, ScratchDir& dir) : options_(options), dir_(dir) {}

  void Put(SpaceId space, std::string_view key, std::string_view value) override {
    Table& table = TableFor(space, key);
    Check(table.writer->Put(table.key, value));
  }

  void Delete(SpaceId space, std::string_view key) override {
    Table& table = TableFor(space, key);
    Check(table.writer->Delete(table.key));
  }

  void RecordChange(SpaceId log, std::string_view key) override {
    Spool& spool = spools_.try_emplace(log, dir_).first->second;
    if (spool.piece.size() >= kLogPieceBytes) spool.Flush();
    AppendSized(spool.piece, key);
  }

  StagedFiles Finish() {
    for (auto& [space, table] : tables_) Check(table.writer->Finish());
    for (auto& [log, spool] : spools_) {
      spool.Flush();
      files_.changed_keys.emplace(log, spool.file.path());
    }
    return std::move(files_);
  }

 private:
  struct Table {
    std::unique_ptr<rocksdb::SstFileWriter> writer;
    std::string key;
  };

  struct Spool {
    explicit Spool(ScratchDir& dir) : file(dir) {}

    void Flush() {
      std::string sized;
      AppendSized(sized, piece);
      file.Append(sized);
      piece.clear();
    }

    ScratchFile file;
    std::string piece;
  };

  // Returns the space's open file, with the full form of `key` ready.
  Table& TableFor(SpaceId space, std::string_view key) {
    Table& table = tables_[space];
    if (!table.writer || table.writer->FileSize() >= kFileBytes) {
      if (table.writer) Check(table.writer->Finish());
      table.writer = std::make_unique<rocksdb::SstFileWriter>(
          rocksdb::EnvOptions(options_), options_, nullptr, /*invalidate_page_cache=*/false);
      Check(table.writer->Open(files_.tables.emplace_back(dir_.NewFileName())));
      table.key = SpaceKey(space);
    }
    table.key.resize(sizeof(SpaceId));
    table.key.append(key);
    return table;
  }

  const rocksdb::Options& options_;
  ScratchDir& dir_;
  std::map<SpaceId, Table> tables_;
  std::map<SpaceId, Spool> spools_;
  StagedFiles files_;
};

class FileStaging final : public StagedCommit {
 public:
  FileStaging(RocksDatabase& database, ChangeLogs& logs, const std::filesystem::path& temp_dir,
              CommitTurn turn)
      : database_(database), logs_(logs), dir_(temp_dir), turn_(std::move(turn)) {}

  void AddPart(const std::function<void(WriteSink&)>& fill) override {
    PartWriter part(database_.options(), dir_);
    fill(part);
    StagedFiles added = part.Finish();
    const std::lock_guard lock(mutex_);
    files_.tables.insert(files_.tables.end(), added.tables.begin(), added.tables.end());
    files_.changed_keys.merge(added.changed_keys);
  }

  void BreakLog(SpaceId log) override {
    const std::lock_guard lock(mutex_);
    broken_logs_.insert(log);
  }

  void Commit() override {
    turn_([&](Position position) {
      AddPart([&](WriteSink& part) { WriteLogs(position, part); });
      if (files_.tables.empty()) return;
      rocksdb::IngestExternalFileOptions options;
      options.move_files = true;
      options.fill_cache = false;
      options.prefetch_lmax_index_and_filter_blocks = false;
      // Files that overlap nothing take a new sequence number only while some snapshot exists.
      const rocksdb::ManagedSnapshot forces_new_position(&database_.db());
      database_.Ingest(files_.tables, options);
    });
  }

 private:
  void WriteLogs(Position position, WriteSink& part) {
    for (const SpaceId log : broken_logs_) logs_.Break(log, position, part);
    uint32_t piece = 0;
    for (const auto& [log, path] : files_.changed_keys) {
      const MappedFile file(path);
      for (ByteReader pieces(file.bytes()); !pieces.done();) {
        logs_.Append(log, position, piece++, pieces.Sized(), part);
      }
    }
  }

  RocksDatabase& database_;
  ChangeLogs& logs_;
  ScratchDir dir_;
  const CommitTurn turn_;
  std::mutex mutex_;
  StagedFiles files_;              // Guarded by mutex_ until Commit.
  std::set<SpaceId> broken_logs_;  // Likewise.
};

}  // namespace

std::unique_ptr<StagedCommit> StageInFiles(RocksDatabase& database, ChangeLogs& logs,
                                           const std::filesystem::path& temp_dir, CommitTurn turn) {
  return std::make_unique<FileStaging>(database, logs, temp_dir, std::move(turn));
}

}  // namespace colonnade
