#include "tablespace/query/tablespace_reader.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "tablespace/query/direct/direct_run.h"
#include "tablespace/query/virtual/connection.h"
#include "tablespace/query/virtual/large_stack.h"

namespace colonnade::tablespace {
namespace {

constexpr size_t kMaxIdleConnections = 16;
constexpr size_t kMaxSqlBytes = size_t{256} << 10;
// SQLite limits the depth of each expression, but not of the one that it makes by merging
// subqueries, and recurses through that. It can be as deep as the text is long.
constexpr size_t kShortSqlBytes = 1024;
constexpr size_t kStackBytesPerSqlByte = 1024;
constexpr size_t kLeastStackBytes = size_t{1} << 20;

}  // namespace

struct TablespaceReader::State {
  State(Partitions opened, std::vector<std::string> statements);

  std::span<const TableView> TablesOf(std::optional<int> shard) const;
  void AskSqlite(const Query& query, std::span<const TableView> tables, Budget& budget);

  const Partitions partitions;
  const PartitionSchema& schema;
  const std::vector<std::string> init_statements;
  Collation like = Collation::kNoCase;
  std::vector<std::vector<const StoredTable*>> parts;  // Of each table, in the order of the shards.
  std::vector<TableView> merged;
  std::map<int, std::vector<TableView>> by_shard;

  std::mutex mutex;
  std::vector<std::unique_ptr<SqlConnection>> idle;  // Guarded by mutex.
};

TablespaceReader::State::State(Partitions opened, std::vector<std::string> statements)
    : partitions(std::move(opened)),
      schema(CommonSchema(partitions)),
      init_statements(std::move(statements)),
      parts(schema.tables.size()) {
  for (size_t table = 0; table < parts.size(); ++table) {
    for (const auto& [shard, partition] : partitions)
      parts[table].push_back(&partition->table(table));
    const std::span<const StoredTable* const> all = parts[table];
    const StoredTable* largest =
        std::ranges::max(all, {}, [](const StoredTable* part) { return part->run().rows(); });
    merged.push_back({schema.tables[table].replicated ? all.first(1) : all, largest});
    size_t place = 0;
    for (const auto& [shard, partition] : partitions)
      by_shard[shard].push_back({all.subspan(place++, 1), largest});
  }
  like = idle.emplace_back(std::make_unique<SqlConnection>(schema, init_statements))->like();
}

std::span<const TableView> TablespaceReader::State::TablesOf(std::optional<int> shard) const {
  if (!shard) return merged;
  if (const auto found = by_shard.find(*shard); found != by_shard.end()) return found->second;
  if (!partitions.contains(*shard)) Fail(ErrorCode::kNotFound, "There is no partition {}", *shard);
  return {};
}

void TablespaceReader::State::AskSqlite(const Query& query, std::span<const TableView> tables,
                                        Budget& budget) {
  std::unique_ptr<SqlConnection> connection;
  if (const std::lock_guard lock(mutex); !idle.empty()) {
    connection = std::move(idle.back());
    idle.pop_back();
  }
  if (!connection) connection = std::make_unique<SqlConnection>(schema, init_statements);
  // A failure may leave it half set up, so it then goes.
  connection->Run(query, tables, budget);
  const std::lock_guard lock(mutex);
  if (!connection->worn() && idle.size() < kMaxIdleConnections)
    idle.push_back(std::move(connection));
}

TablespaceReader::TablespaceReader(Partitions partitions, std::vector<std::string> init_statements)
    : state_(std::make_unique<State>(std::move(partitions), std::move(init_statements))) {}

TablespaceReader::~TablespaceReader() = default;

const Partitions& TablespaceReader::partitions() const { return state_->partitions; }

const PartitionSchema& TablespaceReader::schema() const { return state_->schema; }

Engine TablespaceReader::Run(const Query& query, RowSink& sink) const {
  if (query.sql.size() > kMaxSqlBytes) {
    Fail(ErrorCode::kLimit, "The query's text passed the limit of {} bytes", kMaxSqlBytes);
  }
  const std::span<const TableView> tables = state_->TablesOf(query.shard);
  Budget budget(query, sink);
  if (SimpleQuery simple; Recognise(query, state_->schema, state_->like, simple) &&
                          RunDirectly(simple, tables[simple.table], budget)) {
    return Engine::kColumns;
  }
  // SQLite would stop there, and ignore the rest.
  if (query.sql.find('\0') != std::string_view::npos)
    Fail(ErrorCode::kInvalid, "The query's text has a NUL");
  if (query.sql.size() <= kShortSqlBytes) {
    state_->AskSqlite(query, tables, budget);
  } else {
    RunOnLargeStack(kLeastStackBytes + query.sql.size() * kStackBytesPerSqlByte,
                    [&] { state_->AskSqlite(query, tables, budget); });
  }
  return Engine::kSqlite;
}

}  // namespace colonnade::tablespace
