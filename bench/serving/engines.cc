#include "engines.h"

#include <absl/container/flat_hash_map.h>
#include <sqlite3.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <mutex>

#include "base/file.h"
#include "base/thread_pool.h"
#include "tablespace/format/folder.h"
#include "tablespace/query/parameters.h"
#include "tablespace/query/tablespace_reader.h"
#include "tablespace/sqlite/database.h"

namespace colonnade::tablespace {
namespace {

constexpr const char* kInitStatement = "PRAGMA case_sensitive_like = true";

class ColonnadeTarget final : public QueryTarget {
 public:
  ColonnadeTarget(PartitionMap map, Partitions partitions)
      : map_(std::move(map)), reader_(std::move(partitions), {kInitStatement}) {}

  const PartitionMap& map() override { return map_; }
  void Run(const Query& query, RowSink& sink) override { reader_.Run(query, sink); }

 private:
  PartitionMap map_;
  TablespaceReader reader_;
};

class SqliteFile {
 public:
  // As immutable, so that SQLite neither locks the file nor checks it for changes.
  SqliteFile(const std::filesystem::path& path, bool mapped)
      : database_("file:" + path.string() + "?immutable=1") {
    database_.Execute(fmt::format("{}; PRAGMA mmap_size = {}; SELECT * FROM pagecounts LIMIT 0",
                                  kInitStatement, mapped ? std::filesystem::file_size(path) : 0));
  }

  void Run(const Query& query, RowSink& sink) {
    if (query.parameters.empty()) {
      SqliteStatement statement(database_, query.sql);
      return Emit(statement, sink);
    }
    auto known = prepared_.find(query.sql);
    if (known == prepared_.end())
      known = prepared_.emplace(query.sql, SqliteStatement(database_, query.sql)).first;
    for (int i = 1; i <= std::ssize(query.parameters); ++i)
      known->second.Bind(i, *FindParameter(query.parameters, i, "?"));
    Emit(known->second, sink);
    known->second.Reset();
  }

 private:
  void Emit(SqliteStatement& statement, RowSink& sink) {
    const int width = sqlite3_column_count(statement.handle());
    labels_.resize(width);
    row_.resize(width);
    for (int i = 0; i < width; ++i) labels_[i] = sqlite3_column_name(statement.handle(), i);
    sink.Begin(labels_);
    while (statement.Step()) {
      for (int i = 0; i < width; ++i) row_[i] = statement.Column(i);
      sink.Row(row_);
    }
  }

  SqliteDatabase database_;
  std::map<std::string, SqliteStatement, std::less<>> prepared_;
  std::vector<std::string_view> labels_;
  std::vector<Datum> row_;
};

class SqliteTarget final : public QueryTarget {
 public:
  SqliteTarget(std::filesystem::path store, PartitionMap map, bool mapped)
      : store_(std::move(store)),
        map_(std::move(map)),
        mapped_(mapped),
        idle_(map_.entries.size()) {
    for (const int shard : map_.Shards()) idle_[shard].push_back(Open(shard));
  }

  const PartitionMap& map() override { return map_; }

  void Run(const Query& query, RowSink& sink) override {
    std::vector<std::unique_ptr<SqliteFile>>& idle = idle_[*query.shard];
    std::unique_ptr<SqliteFile> file;
    if (const std::lock_guard lock(mutex_); !idle.empty()) {
      file = std::move(idle.back());
      idle.pop_back();
    }
    if (!file) file = Open(*query.shard);
    file->Run(query, sink);
    const std::lock_guard lock(mutex_);
    idle.push_back(std::move(file));
  }

 private:
  std::unique_ptr<SqliteFile> Open(int shard) const {
    return std::make_unique<SqliteFile>(PartitionFile(store_, shard), mapped_);
  }

  std::filesystem::path store_;
  PartitionMap map_;
  bool mapped_;
  std::mutex mutex_;
  std::vector<std::vector<std::unique_ptr<SqliteFile>>> idle_;  // By shard. Guarded by mutex_.
};

struct Count {
  std::string_view date() const { return {date_bytes.data(), date_bytes.size()}; }
  auto operator<=>(const Count&) const = default;

  std::array<char, 8> date_bytes{};
  int hour = 0;
  int views = 0;
};

using CountsByPage = absl::flat_hash_map<std::string, std::vector<Count>>;
using PageCounts = std::vector<std::pair<std::string_view, std::vector<Count>>>;

void ReadCounts(std::string_view text, CountsByPage& pages) {
  const auto field = [&](char end) {
    const std::string_view value = text.substr(0, text.find(end));
    text.remove_prefix(value.size() + 1);
    return value;
  };
  const auto parse = [](std::string_view digits, int& number) {
    std::from_chars(digits.begin(), digits.end(), number);
  };
  while (!text.empty()) {
    Count count;
    field('\t').copy(count.date_bytes.data(), count.date_bytes.size());
    parse(field('\t'), count.hour);
    std::vector<Count>& counts = pages[field('\t')];
    parse(field('\n'), count.views);
    counts.push_back(count);
  }
}

void WriteSqliteFile(const std::filesystem::path& path, PageCounts pages) {
  SqliteDatabase database(path);
  database.Execute(
      "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA analysis_limit = 100000; BEGIN;"
      "CREATE TABLE pagecounts(date TEXT, hour INTEGER, pagename TEXT, pageviews INTEGER,"
      "                        PRIMARY KEY (pagename, date, hour)) WITHOUT ROWID");
  SqliteStatement insert(database, "INSERT INTO pagecounts VALUES (?, ?, ?, ?)");
  std::ranges::sort(pages, {}, &PageCounts::value_type::first);
  for (size_t i = 0; i < pages.size(); ++i) {
    auto& [page, counts] = pages[i];
    // Each reading thread brings its own list for a page.
    while (i + 1 < pages.size() && pages[i + 1].first == page) {
      const std::vector<Count>& more = pages[++i].second;
      const auto middle = counts.insert(counts.end(), more.begin(), more.end());
      std::inplace_merge(counts.begin(), middle, counts.end());
    }
    if (!std::ranges::is_sorted(counts)) std::ranges::sort(counts);
    insert.Bind(3, Datum::Text(page));
    for (const Count& count : counts) {
      sqlite3_bind_text(insert.handle(), 1, count.date().data(), std::ssize(count.date()),
                        SQLITE_STATIC);
      sqlite3_bind_int(insert.handle(), 2, count.hour);
      sqlite3_bind_int(insert.handle(), 4, count.views);
      insert.Step();
      insert.Reset();
    }
  }
  // With statistics, SQLite skips over equal values for DISTINCT.
  database.Execute("ANALYZE; COMMIT");
  SyncFile(path);
}

}  // namespace

std::unique_ptr<QueryTarget> OpenColonnade(const std::filesystem::path& tablespace) {
  const PartitionMap map = ReadDescription(tablespace).map;
  Partitions partitions;
  for (const int shard : map.Shards()) {
    partitions[shard] =
        std::make_shared<const Partition>(PartitionFile(StoreFolder(tablespace), shard));
  }
  return std::make_unique<ColonnadeTarget>(map, std::move(partitions));
}

std::unique_ptr<QueryTarget> OpenSqlite(const std::filesystem::path& store, const PartitionMap& map,
                                        bool mapped) {
  return std::make_unique<SqliteTarget>(store, map, mapped);
}

void GenerateSqlite(const std::filesystem::path& input, const PartitionMap& map,
                    const std::filesystem::path& store, size_t threads) {
  ThreadPool pool(threads);
  std::vector<std::filesystem::path> files(std::filesystem::directory_iterator(input), {});
  std::ranges::sort(files);
  std::vector<CountsByPage> read(threads);
  pool.ForEach(files.size(), [&](size_t file, size_t worker) {
    ReadCounts(MappedFile(files[file]).bytes(), read[worker]);
  });
  std::vector<PageCounts> shards(map.entries.size());
  for (CountsByPage& pages : read) {
    for (auto& [page, counts] : pages)
      shards[map.ShardOf(page).value()].emplace_back(page, std::move(counts));
  }
  pool.ForEach(shards.size(), [&](size_t shard, size_t /*worker*/) {
    WriteSqliteFile(PartitionFile(store, static_cast<int>(shard)), std::move(shards[shard]));
  });
}

}  // namespace colonnade::tablespace
