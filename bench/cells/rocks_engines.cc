// Bare RocksDB in two layouts. A cell is stored as an 8-byte timestamp and its value.
//
//   per cell   row key, qualifier -> cell
//   per row    row key -> (sized qualifier, sized cell)...

#include <rocksdb/cache.h>
#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/slice_transform.h>
#include <rocksdb/table.h>

#include <algorithm>

#include "base/clock.h"
#include "base/coding.h"
#include "engine.h"
#include "store/rocks_database.h"

namespace colonnade::bench {
namespace {

constexpr size_t kTimeBytes = sizeof(int64_t);

rocksdb::Options Tuned(const EngineOptions& engine, bool per_cell) {
  rocksdb::Options options;
  options.create_if_missing = true;
  options.IncreaseParallelism(static_cast<int>(engine.threads));
  options.compression = rocksdb::kNoCompression;
  options.allow_concurrent_memtable_write = false;
  options.allow_fallocate = false;
  options.max_bytes_for_level_base = size_t{512} << 20;
  options.memtable_prefix_bloom_size_ratio = 0.02;
  options.optimize_filters_for_hits = true;
  options.memtable_whole_key_filtering = !per_cell;
  if (per_cell) options.prefix_extractor.reset(rocksdb::NewFixedPrefixTransform(kKeyBytes));

  rocksdb::BlockBasedTableOptions table;
  const size_t buffers = options.write_buffer_size * options.max_write_buffer_number;
  table.block_cache =
      rocksdb::HyperClockCacheOptions(engine.store_bytes - buffers).MakeSharedCache();
  table.block_size = 8 << 10;
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  table.whole_key_filtering = !per_cell;
  if (!per_cell)
    table.data_block_index_type = rocksdb::BlockBasedTableOptions::kDataBlockBinaryAndHash;
  table.block_restart_interval = 4;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  return options;
}

class RocksEngine : public Engine {
 protected:
  RocksEngine(const EngineOptions& options, bool per_cell) {
    Check(rocksdb::DB::Open(Tuned(options, per_cell), options.folder, &db_));
    if (options.compact) Check(db_->CompactRange({}, nullptr, nullptr));
  }

  void Commit(Durability durability) {
    rocksdb::WriteOptions options;
    options.sync = durability == Durability::kSynced;
    Check(db_->Write(options, &batch_));
    batch_.Clear();
  }

  // A sorted batch enters the write buffer faster.
  std::span<const RowText> Sorted(std::span<const RowText> rows) {
    if (rows.size() == 1) return rows;
    sorted_.assign(rows.begin(), rows.end());
    std::ranges::stable_sort(sorted_, {}, &RowText::key);
    return sorted_;
  }

  // Calls `visit(key, value)` from `first` on, while it returns true.
  template <typename Visit>
  void Walk(const rocksdb::ReadOptions& options, std::string_view first, const Visit& visit) {
    const std::unique_ptr<rocksdb::Iterator> entry(db_->NewIterator(options));
    entry->Seek(first);
    while (entry->Valid() && visit(entry->key().ToStringView(), entry->value().ToStringView())) {
      entry->Next();
    }
    Check(entry->status());
  }

  std::unique_ptr<rocksdb::DB> db_;
  rocksdb::WriteBatch batch_;
  std::string value_;

 private:
  std::vector<RowText> sorted_;
};

class RocksPerCell final : public RocksEngine {
 public:
  explicit RocksPerCell(const EngineOptions& options) : RocksEngine(options, true) {}

  void Put(std::span<const RowText> rows, Durability durability) override {
    const int64_t now = SystemNanos();
    for (const RowText& row : Sorted(rows)) {
      for (const auto& [qualifier, value] : row.cells) {
        value_.clear();
        AppendRaw(value_, now);
        Check(batch_.Put(key_.assign(row.key).append(qualifier), value_.append(value)));
      }
    }
    Commit(durability);
  }

  void Update(std::span<const RowText> rows, Durability durability) override {
    Put(rows, durability);
  }

  void Get(std::string_view row, Digest& digest) override {
    rocksdb::ReadOptions options;
    options.prefix_same_as_start = true;
    Walk(options, row, [&](std::string_view key, std::string_view cell) {
      digest.Add(row, key.substr(kKeyBytes), cell.substr(kTimeBytes));
      return true;
    });
  }

  void Scan(std::string_view first, size_t rows, Digest& digest) override {
    rocksdb::ReadOptions options;
    options.total_order_seek = true;
    key_.clear();
    Walk(options, first, [&](std::string_view key, std::string_view cell) {
      if (key.substr(0, kKeyBytes) != key_) {
        if (rows-- == 0) return false;
        key_ = key.substr(0, kKeyBytes);
      }
      digest.Add(key_, key.substr(kKeyBytes), cell.substr(kTimeBytes));
      return true;
    });
  }

 private:
  std::string key_;
};

class RocksPerRow final : public RocksEngine {
 public:
  explicit RocksPerRow(const EngineOptions& options) : RocksEngine(options, false) {}

  void Put(std::span<const RowText> rows, Durability durability) override {
    const int64_t now = SystemNanos();
    for (const RowText& row : Sorted(rows)) {
      value_.clear();
      for (const CellText& cell : row.cells) AppendCell(cell, now);
      Check(batch_.Put(row.key, value_));
    }
    Commit(durability);
  }

  // Takes no lock, so it is right only for one writer.
  void Update(std::span<const RowText> rows, Durability durability) override {
    const int64_t now = SystemNanos();
    std::string_view last_key;
    std::string previous;
    for (const RowText& row : Sorted(rows)) {
      rocksdb::PinnableSlice stored(&buffer_);
      const bool repeated = std::exchange(last_key, row.key) == row.key;
      if (repeated) {
        previous.swap(value_);
      } else {
        Check(db_->Get({}, db_->DefaultColumnFamily(), row.key, &stored));
      }
      value_.clear();
      for (ByteReader in(repeated ? previous : stored.ToStringView()); !in.done();) {
        const char* start = in.rest().data();
        const auto given = std::ranges::find(row.cells, in.Sized(), &CellText::qualifier);
        in.Sized();
        if (given != row.cells.end()) {
          AppendCell(*given, now);
        } else {
          value_.append(start, in.rest().data());
        }
      }
      Check(batch_.Put(row.key, value_));
    }
    Commit(durability);
  }

  void Get(std::string_view key, Digest& digest) override {
    rocksdb::PinnableSlice stored(&buffer_);
    Check(db_->Get({}, db_->DefaultColumnFamily(), key, &stored));
    Read(key, stored.ToStringView(), digest);
  }

  void Scan(std::string_view first, size_t rows, Digest& digest) override {
    Walk({}, first, [&](std::string_view key, std::string_view row) {
      Read(key, row, digest);
      return --rows > 0;
    });
  }

 private:
  void AppendCell(const CellText& cell, int64_t time) {
    AppendSized(value_, cell.qualifier);
    AppendVarint(value_, kTimeBytes + cell.value.size());
    AppendRaw(value_, time);
    value_ += cell.value;
  }

  static void Read(std::string_view key, std::string_view row, Digest& digest) {
    for (ByteReader in(row); !in.done();) {
      const std::string_view qualifier = in.Sized();
      digest.Add(key, qualifier, in.Sized().substr(kTimeBytes));
    }
  }

  std::string buffer_;
};

}  // namespace

std::unique_ptr<Engine> OpenRocksPerCell(const EngineOptions& options) {
  return std::make_unique<RocksPerCell>(options);
}

std::unique_ptr<Engine> OpenRocksPerRow(const EngineOptions& options) {
  return std::make_unique<RocksPerRow>(options);
}

}  // namespace colonnade::bench
