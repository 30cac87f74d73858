#include "sql/statements/write/ingest.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>

#include "expr/call_context.h"
#include "sql/statements/constraints.h"
#include "sql/statements/write/exact_cast.h"
#include "sql/statements/write/insertion.h"

namespace colonnade {
namespace {

// Hands the pieces of a feed to several threads, of which only the caller's reads it. No helper
// waits for a slow feed: they all leave when the queue is empty, and come back when it is not.
class FeedPump {
 public:
  FeedPump(RowFeed& feed, SessionState& session)
      : feed_(feed),
        session_(session),
        read_ahead_bytes_(std::min(size_t{64} << 20, session.resources.sort_bytes() / 2)) {}

  // Returns the count of rows.
  uint64_t Run(const std::function<void(const Batch&, uint64_t order)>& take) {
    std::atomic<uint64_t> rows = 0;
    for (ReadAhead(); !queue_.empty(); ReadAhead()) {
      const size_t threads = std::min(session_.threads(), queue_.size());
      session_.resources.pool.ForEach(threads, threads, [&](size_t /*index*/, size_t worker) {
        try {
          while (const auto next = Pop()) {
            session_.cancel.ThrowIfCancelled();
            const Batch batch = next->first.decode();
            take(batch, next->second);
            rows += batch.rows;
            if (worker == 0) ReadAhead();
          }
        } catch (...) {
          leaving_ = true;
          throw;
        }
      });
      leaving_ = false;
    }
    return rows;
  }

 private:
  void ReadAhead() {
    // Enough for the others to go on while this thread encodes a segment.
    constexpr size_t kMaxPieces = 4096;
    while (!ended_ && !leaving_) {
      std::unique_lock lock(mutex_);
      if (bytes_ > read_ahead_bytes_ || queue_.size() >= kMaxPieces) return;
      lock.unlock();
      session_.cancel.ThrowIfCancelled();
      std::optional<RowFeed::Piece> piece = feed_.Next();
      ended_ = !piece;
      if (ended_) return;
      lock.lock();
      bytes_ += piece->bytes;
      queue_.push_back(*std::move(piece));
    }
  }

  std::optional<std::pair<RowFeed::Piece, uint64_t>> Pop() {
    const std::scoped_lock lock(mutex_);
    if (queue_.empty()) leaving_ = true;
    if (leaving_) return std::nullopt;
    RowFeed::Piece piece = std::move(queue_.front());
    queue_.pop_front();
    bytes_ -= piece.bytes;
    return std::pair(std::move(piece), order_++);
  }

  RowFeed& feed_;
  SessionState& session_;
  const size_t read_ahead_bytes_;
  bool ended_ = false;
  std::atomic<bool> leaving_ = false;

  std::mutex mutex_;  // Guards what follows.
  std::deque<RowFeed::Piece> queue_;
  size_t bytes_ = 0;
  uint64_t order_ = 0;
};

// Makes a table's rows from a feed's. Thread-safe.
class IngestShaper {
 public:
  IngestShaper(const SqlTable& table, std::span<const Field> given, const SessionState& session)
      : table_(table),
        zone_(session.settings.time_zone()),
        checks_(table, session),
        sources_(table.columns.size()),
        written_(table) {
    std::vector<ast::Name> names;
    for (const Field& field : given) names.push_back({field.name});
    const std::vector<size_t> targets = NamedColumns(table, names);
    if (targets.empty()) Fail(ErrorCode::kInvalid, "The rows have no columns");
    for (size_t i = 0; i < targets.size(); ++i) {
      const SqlColumn& column = table.columns[targets[i]];
      InColumn(column.name, [&] { RequireExactCast(given[i].type, column.type); });
      sources_[targets[i]].given = i;
    }
    for (size_t i = 0; i < sources_.size(); ++i) {
      if (!sources_[i].given) sources_[i].fallback = DefaultValue(table, i, session);
    }
    if (table.mapping) LeaveOutAbsentCells();
  }

  // Of a mapped table, it has only the columns that are written.
  const SqlTable& written() const { return written_; }

  Batch Shape(const Batch& given) const {
    Batch rows{.rows = given.rows};
    for (size_t i = 0; i < sources_.size(); ++i) {
      const Source& source = sources_[i];
      rows.columns.push_back(InColumn(table_.columns[i].name, [&] {
        return source.given ? Convert(given.columns[*source.given], i)
                            : Evaluate(*source.fallback, given);
      }));
    }
    checks_.Test(rows);
    if (!table_.mapping) return rows;
    if (written_.columns.size() == sources_.size()) RequireACellInEach(rows);
    for (ptrdiff_t i = std::ssize(sources_) - 1; i >= 0; --i) {
      if (sources_[i].left_out) rows.columns.erase(rows.columns.begin() + i);
    }
    return rows;
  }

 private:
  struct Source {
    std::optional<size_t> given;
    ExprPtr fallback;
    bool left_out = false;
  };

  bool IsCell(size_t column) const { return !table_.mapping->columns[column].cell.family.empty(); }

  // A NULL would delete them.
  void LeaveOutAbsentCells() {
    bool writes_cells = false;
    for (ptrdiff_t i = std::ssize(sources_) - 1; i >= 0; --i) {
      Source& source = sources_[i];
      if (!IsCell(i)) continue;
      source.left_out = !source.given && source.fallback->kind == Expr::Kind::kConstant &&
                        std::holds_alternative<std::monostate>(source.fallback->constant);
      writes_cells |= !source.left_out;
      if (!source.left_out) continue;
      written_.columns.erase(written_.columns.begin() + i);
      written_.mapping->columns.erase(written_.mapping->columns.begin() + i);
    }
    if (!writes_cells) Fail(ErrorCode::kInvalid, "A wide row needs a column beside its key");
  }

  Vector Convert(const Vector& given, size_t column) const {
    Vector values = ExactCast(given.As(ShownIn(zone_, given.type())),
                              ShownIn(zone_, table_.columns[column].type));
    if (table_.mapping) RequireExactCells(values, table_.mapping->columns[column]);
    if (column < table_.data_columns().size() || !values.type().is_text()) return values;
    for (size_t row = 0; row < values.size(); ++row) {
      if (values.IsNull(row) || !values.values<std::string_view>()[row].empty()) continue;
      Fail(ErrorCode::kInvalid, "a partition cannot have the empty string. Use NULL");
    }
    return values;
  }

  // A row is its cells, so one without any would vanish without a word.
  void RequireACellInEach(const Batch& rows) const {
    for (size_t row = 0; row < rows.rows; ++row) {
      size_t column = 0;
      while (column < sources_.size() && (!IsCell(column) || rows.columns[column].IsNull(row))) {
        ++column;
      }
      if (column < sources_.size()) continue;
      Fail(ErrorCode::kInvalid, "A row has only NULLs beside its key, and a wide row needs a cell");
    }
  }

  const SqlTable& table_;
  const TimeZone& zone_;
  const RowChecks checks_;
  std::vector<Source> sources_;  // By the table's column.
  SqlTable written_;
};

}  // namespace

uint64_t RunIngest(const IngestTarget& target, RowFeed& feed, SessionState& session) {
  const CallScope scope({.zone = &session.settings.time_zone(),
                         .user = session.access.user,
                         .database = session.current_database});
  const IngestShaper shaper(*target.table, feed.columns(), session);
  const InsertOptions insert{.null_deletes = !target.is_new, .checks_constraints = true};
  Warehouse& warehouse = session.warehouse;
  std::unique_ptr<TableWriter> writer =
      target.is_new ? warehouse.CreateTable(*target.table, insert, session.cancel, target.replaces)
                    : warehouse.Insert(std::make_shared<const SqlTable>(shaper.written()), insert,
                                       session.cancel);
  const uint64_t rows = FeedPump(feed, session).Run([&](const Batch& batch, uint64_t order) {
    writer->Append(shaper.Shape(batch), order);
  });
  session.cancel.ThrowIfCancelled();
  std::exchange(writer, nullptr)->Commit();
  if (const auto stored = warehouse.FindTable(target.table->name, target.table->session)) {
    Written(stored, rows, session);
  }
  return rows;
}

}  // namespace colonnade
