#include "cells/bulk_writer.h"

#include <algorithm>
#include <mutex>
#include <numeric>
#include <optional>
#include <string>
#include <tuple>

#include "absl/cleanup/cleanup.h"
#include "cells/bulk_records.h"
#include "cells/record_sorter.h"
#include "cells/row_commit.h"
#include "cells/table_staging.h"
#include "cells/table_state.h"

namespace colonnade {
namespace {

// Past this share of a table, rereading the listed rows costs more than rereading all of them.
constexpr uint64_t kMaxListedShare = 4;
// With values of the greatest size, a record stays within its limit.
constexpr size_t kMaxCellsPerRecord = 15;
// With peers a batch is one transaction, which should be brief.
constexpr size_t kMaxSharedBatchRecords = 5000;
// The rows of a longer statement are read past the store's cache.
constexpr size_t kMaxCachedRecords = 2048;
constexpr uint64_t kMaxRewrittenBytes = uint64_t{4} << 20;

struct BulkColumn {
  size_t input;  // Its index in BulkRows::columns.
  uint32_t family;
  std::string qualifier;
};

std::vector<BulkColumn> InStoredOrder(const TableSchema& schema,
                                      std::span<const ColumnName> names) {
  std::vector<BulkColumn> columns;
  for (const ColumnName& name : names) {
    CheckSize("qualifier", name.qualifier, kMaxQualifierBytes);
    columns.push_back({columns.size(), RequireFamily(schema, name.family), name.qualifier});
  }
  const auto name_of = [](const BulkColumn& column) {
    return std::tie(column.family, column.qualifier);
  };
  std::ranges::sort(columns, {}, name_of);
  if (const auto twice = std::ranges::adjacent_find(columns, {}, name_of); twice != columns.end()) {
    Fail(ErrorCode::kInvalid, "Column '{}:{}' is written twice", names[twice->input].family,
         twice->qualifier);
  }
  return columns;
}

Edit EditOf(const TableState& table, const BulkCell& cell) {
  if (cell.op > Op::kPut) Fail(ErrorCode::kInvalid, "A bulk statement can only put and delete");
  if (cell.op == Op::kDeleteRow) return ToEdit(cell, 0);
  if (cell.family == 0 || cell.family >= table.families.size() ||
      table.families[cell.family].dropped) {
    Fail(ErrorCode::kNotFound, "The table has no column family with the id {}", cell.family);
  }
  return ToEdit(cell, cell.family);
}

}  // namespace

bool IsCounterText(std::string_view value) { return ParseCounter(value).has_value(); }

// Names are resolved under the schema that the statement starts with. Ids last, so it can commit
// under a later one.
class BulkWriter::Statement {
 public:
  Statement(WideTable& table, bool has_cells, std::span<const ColumnName> columns, Markers markers,
            const CancelToken& cancel)
      : owner_(table),
        states_(*table.states_),
        start_(states_.Current()),
        columns_(InStoredOrder(start_.schema, columns)),
        markers_(markers),
        cancel_(cancel),
        sorter_(start_.resources),
        format_{.has_cells = has_cells},
        has_values_(columns_.size()) {
    start_.RequireEnabled();
  }

  void Add(const BulkRows& rows) {
    const size_t count = rows.keys.size();
    const auto is_short = [&](const BulkRows::Column& column) {
      return column.values.size() != count;
    };
    if (format_.has_cells || rows.columns.size() != columns_.size() ||
        std::ranges::any_of(rows.columns, is_short) ||
        (!rows.timestamps.empty() && rows.timestamps.size() != count)) {
      Fail(ErrorCode::kInvalid, "A batch must have one value for each row in each column");
    }
    std::vector<BulkRows::Column> inputs;
    inputs.reserve(columns_.size());
    for (const BulkColumn& column : columns_) inputs.push_back(rows.columns[column.input]);

    const size_t batch = NoteBatch({rows.order, count}, count);
    std::string buffer;
    sorter_.Add(count, [&](size_t row) {
      CheckRowKey(rows.keys[row]);
      const int64_t timestamp = rows.timestamps.empty() ? kNow : rows.timestamps[row];
      return SortRecord{rows.keys[row], rows.order, row,
                        EncodeBulkRow(batch, inputs, row, timestamp, buffer)};
    });

    const auto is_present = [](std::string_view value) { return value.data() != nullptr; };
    const std::lock_guard lock(mutex_);
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (!has_values_[i]) has_values_[i] = std::ranges::any_of(inputs[i].values, is_present);
    }
  }

  void Add(std::span<const BulkCell> cells, uint64_t order) {
    if (!format_.has_cells) Fail(ErrorCode::kInvalid, "This bulk statement takes whole rows");
    std::vector<Edit> edits;
    edits.reserve(cells.size());
    std::vector<size_t> starts;  // Of the records, and then the end.
    for (size_t i = 0; i < cells.size(); ++i) {
      edits.push_back(EditOf(start_, cells[i]));
      if (i == 0 || i - starts.back() == kMaxCellsPerRecord || cells[i].row != cells[i - 1].row) {
        CheckRowKey(cells[i].row);
        starts.push_back(i);
      }
    }
    const size_t records = starts.size();
    starts.push_back(cells.size());
    start_.dictionary->Resolve(edits);

    const size_t batch = NoteBatch({order, cells.size()}, records);
    std::string buffer;
    sorter_.Add(records, [&](size_t i) {
      const auto record = std::span(edits).subspan(starts[i], starts[i + 1] - starts[i]);
      return SortRecord{cells[starts[i]].row, order, starts[i],
                        EncodeBulkCells(batch, record, buffer)};
    });
  }

  void RaiseFence() {
    if (!fence_) fence_.emplace(states_, cancel_);
  }

  void Commit() {
    const absl::Cleanup unlock = [&] { fence_.reset(); };
    cancel_.ThrowIfCancelled();
    if (records_ == 0) return;
    CompleteFormat();
    if (const auto records = MayBeOneBatch() ? sorter_.TakeIfFew() : std::nullopt) {
      CommitAsBatch(*records);
    } else {
      CommitAsFiles();
    }
  }

 private:
  struct Batch {
    uint64_t order;
    size_t mutations;  // Rows or cells.
  };

  // Returns its number.
  size_t NoteBatch(Batch batch, size_t records) {
    cancel_.ThrowIfCancelled();
    const std::lock_guard lock(mutex_);
    records_ += records;
    batches_.push_back(batch);
    return batches_.size() - 1;
  }

  // A batch holds each row that it changes whole, however little of it the records name.
  bool MayBeOneBatch() const {
    if (owner_.has_peers()) return records_ <= kMaxSharedBatchRecords;
    if (records_ <= kMaxCachedRecords) return true;
    const SizeEstimate size = owner_.EstimateSize();
    return std::min<uint64_t>(records_, size.entries) * (size.bytes / (size.entries + 1)) <=
           kMaxRewrittenBytes;
  }

  void CompleteFormat() {
    // A column that gets no value stays out of the dictionary, where it would cost later reads.
    for (size_t i = 0; i < columns_.size(); ++i) {
      format_.columns.push_back({.op = has_values_[i] ? Op::kPut : Op::kDeleteColumn,
                                 .family = columns_[i].family,
                                 .qualifier = columns_[i].qualifier});
    }
    start_.dictionary->Resolve(format_.columns);

    std::vector<size_t> by_order(batches_.size());
    std::iota(by_order.begin(), by_order.end(), 0);
    std::ranges::stable_sort(by_order, {}, [&](size_t batch) { return batches_[batch].order; });
    format_.batch_starts.resize(batches_.size());
    for (const size_t batch : by_order) {
      format_.batch_starts[batch] = mutations_;
      mutations_ += batches_[batch].mutations;
    }
  }

  void CommitAsBatch(std::span<const SortRecord> records) {
    const auto attempt = [&](const TableState& table) {
      table.RequireEnabled();
      RowCommit commit(table, mutations_);
      RecordApplier applier(table, format_, commit.times(), commit.sink(),
                            {.leave_markers = markers_ == Markers::kLeave,
                             .one_pass = records_ > kMaxCachedRecords,
                             .conditions = commit.conditions()});
      applier.Apply(records);
      applier.Finish();
      if (fence_) fence_->Confirm();
      return commit.Write();
    };
    if (fence_) {
      ChangeFencedRows(states_, *fence_, attempt);
      fence_.reset();
    } else {
      RowLocks::Set locks = 0;
      for (const SortRecord& record : records) locks |= RowLocks::For(record.key);
      ChangeRows(states_, locks, {}, attempt);
    }
    start_.store.Sync();
  }

  void CommitAsFiles() {
    const std::vector<KeyRange> ranges = sorter_.Partition();
    RaiseFence();
    const TableState& table = states_.Current();
    table.RequireEnabled();
    const WriteTimes times(table, mutations_);
    const RowWriter::Options options = {
        .leave_markers = markers_ == Markers::kLeave,
        .record_changes = records_ <= owner_.EstimateSize().entries / kMaxListedShare,
        .table_is_empty = std::ranges::all_of(table.schema.groups,
                                              [&](const AccessGroup& group) {
                                                return table.store.Scan(group.head_space)->Next() ==
                                                       nullptr;
                                              }),
        .one_pass = true};

    TableStaging staging(table, times[0].now, cancel_);
    table.resources.pool.ForEach(ranges.size(), [&](size_t range, size_t /*worker*/) {
      staging.AddRows([&](WriteSink& part) {
        RecordApplier applier(table, format_, times, part, options);
        RecordSorter::Merger merger(sorter_, ranges[range]);
        for (auto batch = merger.NextBatch(); !batch.empty(); batch = merger.NextBatch()) {
          cancel_.ThrowIfCancelled();
          applier.Apply(batch);
        }
        applier.Finish();
      });
    });
    StagedCommit& staged = staging.Finish();
    if (!options.record_changes) staged.BreakLog(table.schema.log_space);
    fence_->Confirm();
    staged.Commit();
  }

  const WideTable& owner_;
  TableStates& states_;
  const TableState& start_;
  const std::vector<BulkColumn> columns_;
  const Markers markers_;
  const CancelToken& cancel_;
  RecordSorter sorter_;
  BulkFormat format_;
  size_t mutations_ = 0;
  std::optional<colonnade::Fence> fence_;
  std::mutex mutex_;
  size_t records_ = 0;            // Guarded by mutex_ until Commit.
  std::vector<Batch> batches_;    // Likewise.
  std::vector<bool> has_values_;  // By column. Likewise.
};

BulkWriter::BulkWriter(WideTable& table, const CancelToken& cancel, Markers markers)
    : statement_(
          std::make_unique<Statement>(table, true, std::span<ColumnName>(), markers, cancel)) {}

BulkWriter::BulkWriter(WideTable& table, std::span<const ColumnName> columns,
                       const CancelToken& cancel)
    : statement_(std::make_unique<Statement>(table, false, columns, Markers::kOmit, cancel)) {}

BulkWriter::~BulkWriter() = default;

void BulkWriter::Add(const BulkRows& rows) { statement_->Add(rows); }

void BulkWriter::Add(std::span<const BulkCell> cells, uint64_t order) {
  statement_->Add(cells, order);
}

void BulkWriter::Fence() { statement_->RaiseFence(); }

void BulkWriter::Commit() { statement_->Commit(); }

}  // namespace colonnade
