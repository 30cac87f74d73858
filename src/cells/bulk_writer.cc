// A row waits to be sorted as: a byte that says whether an 8-byte timestamp follows, then for each
// column, in stored order, a varint (kLeave, kDelete, or kPut plus the value's length) and value.

#include "cells/bulk_writer.h"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <string>
#include <tuple>

#include "cells/record_sorter.h"
#include "cells/row_format.h"
#include "cells/row_writer.h"
#include "cells/table_state.h"

namespace colonnade {
namespace {

constexpr uint64_t kLeave = 0;
constexpr uint64_t kDelete = 1;
constexpr uint64_t kPut = 2;

// Past this share of a table, rereading the listed rows costs more than rereading all of them.
constexpr uint64_t kMaxListedShare = 4;
constexpr size_t kMaxRowBytes = size_t{1} << 30;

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

// Turns sorted records into writes.
class RecordApplier {
 public:
  RecordApplier(const TableState& table, std::span<const Edit> columns, const WriteTimes& times,
                WriteSink& sink, RowWriter::Options options)
      : writer_(table, sink, options), columns_(columns), times_(times), edits_(columns.size()) {}

  void Apply(std::span<const SortRecord> records) {
    changes_.clear();
    for (const SortRecord& record : records) {
      repeats_ = record.key == last_key_ ? repeats_ + 1 : 0;
      last_key_ = record.key;
      changes_.push_back({record.key, times_[repeats_], changes_.size()});
    }
    writer_.Write(changes_, [&](size_t id) { return Decode(records[id].payload); });
  }

  void Finish() { writer_.Finish(); }

 private:
  std::span<const Edit> Decode(std::string_view payload) {
    ByteReader in(payload);
    const int64_t timestamp = in.Byte() != 0 ? in.Raw<int64_t>() : kNow;
    Edit* edit = edits_.data();
    for (const Edit& column : columns_) {
      const uint64_t action = in.Varint();
      if (action == kLeave) continue;
      edit->op = action == kDelete ? Op::kDeleteColumn : Op::kPut;
      edit->family = column.family;
      edit->column = column.column;
      edit->qualifier = column.qualifier;
      edit->value = in.Bytes(action == kDelete ? 0 : action - kPut);
      edit++->timestamp = timestamp;
    }
    return {edits_.data(), edit};
  }

  RowWriter writer_;
  const std::span<const Edit> columns_;
  const WriteTimes& times_;
  std::vector<Edit> edits_;
  std::vector<RowChange> changes_;
  std::string_view last_key_;
  size_t repeats_ = 0;
};

}  // namespace

class BulkWriter::Statement {
 public:
  Statement(WideTable& table, std::span<const ColumnName> columns, const CancelToken& cancel)
      : owner_(table),
        table_(*table.state_),
        columns_(InStoredOrder(table_.schema, columns)),
        cancel_(cancel),
        sorter_(table_.resources),
        has_values_(columns_.size()) {}

  void Add(const BulkRows& rows) {
    cancel_.ThrowIfCancelled();
    const size_t count = rows.keys.size();
    const auto is_short = [&](const BulkRows::Column& column) {
      return column.values.size() != count;
    };
    if (rows.columns.size() != columns_.size() || std::ranges::any_of(rows.columns, is_short) ||
        (!rows.timestamps.empty() && rows.timestamps.size() != count)) {
      Fail(ErrorCode::kInvalid, "A batch must have one value for each row in each column");
    }
    std::vector<BulkRows::Column> inputs;
    inputs.reserve(columns_.size());
    for (const BulkColumn& column : columns_) inputs.push_back(rows.columns[column.input]);

    std::string buffer;
    sorter_.Add(count, [&](size_t row) {
      CheckRowKey(rows.keys[row]);
      const int64_t timestamp = rows.timestamps.empty() ? kNow : rows.timestamps[row];
      return SortRecord{rows.keys[row], rows.order, row, Encode(inputs, row, timestamp, buffer)};
    });

    const auto is_present = [](std::string_view value) { return value.data() != nullptr; };
    const std::lock_guard lock(mutex_);
    rows_ += count;
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (!has_values_[i]) has_values_[i] = std::ranges::any_of(inputs[i].values, is_present);
    }
  }

  void Commit() {
    cancel_.ThrowIfCancelled();
    if (rows_ == 0) return;
    // A column that gets no value stays out of the dictionary, where it would cost later reads.
    std::vector<Edit> columns;
    for (size_t i = 0; i < columns_.size(); ++i) {
      columns.push_back({.op = has_values_[i] ? Op::kPut : Op::kDeleteColumn,
                         .family = columns_[i].family,
                         .qualifier = columns_[i].qualifier});
    }
    table_.dictionary->Resolve(columns);
    if (const auto records = sorter_.TakeIfFew()) {
      CommitAsBatch(columns, *records);
    } else {
      CommitAsFiles(columns);
    }
  }

 private:
  static std::string_view Encode(std::span<const BulkRows::Column> inputs, size_t row,
                                 int64_t timestamp, std::string& buffer) {
    size_t room = 1 + sizeof(timestamp);
    for (const BulkRows::Column& input : inputs) {
      CheckSize("value", input.values[row], kMaxValueBytes);
      room += kMaxVarintBytes + input.values[row].size();
    }
    if (room > kMaxRowBytes) Fail(ErrorCode::kLimit, "A loaded row is over the limit of 1 GiB");
    if (buffer.size() < room) buffer.resize(room);

    char* out = buffer.data();
    *out++ = static_cast<char>(timestamp != kNow);
    if (timestamp != kNow) {
      std::memcpy(out, &timestamp, sizeof(timestamp));
      out += sizeof(timestamp);
    }
    for (const BulkRows::Column& input : inputs) {
      const std::string_view value = input.values[row];
      if (value.data() == nullptr) {
        out = WriteVarint(out, input.missing_deletes ? kDelete : kLeave);
      } else {
        out = WriteBytes(WriteVarint(out, kPut + value.size()), value);
      }
    }
    return {buffer.data(), out};
  }

  void CommitAsBatch(std::span<const Edit> columns, std::span<const SortRecord> records) {
    RowLocks::Set locks = 0;
    for (const SortRecord& record : records) locks |= RowLocks::For(record.key);
    {
      const RowLocks::Guard guard(table_.locks, locks);
      const WriteTimes times(table_, rows_);
      WriteBatch batch;
      RecordApplier applier(table_, columns, times, batch, {.leave_markers = false});
      applier.Apply(records);
      applier.Finish();
      table_.store.Write(batch, Durability::kRelaxed);
    }
    table_.store.Sync();
  }

  void CommitAsFiles(std::span<const Edit> columns) {
    const std::vector<KeyRange> ranges = sorter_.Partition();
    const RowLocks::Guard fence(table_.locks, RowLocks::kAll);
    const WriteTimes times(table_, rows_);
    const RowWriter::Options options = {
        .leave_markers = false,
        .record_changes = rows_ <= owner_.EstimateSize().entries / kMaxListedShare,
        .table_is_empty = std::ranges::all_of(table_.schema.groups, [&](const AccessGroup& group) {
          return table_.store.Scan(group.head_space)->Next() == nullptr;
        })};

    const std::unique_ptr<StagedCommit> staged = table_.store.Stage();
    if (!options.record_changes) staged->BreakLog(table_.schema.log_space);
    table_.resources.pool.ForEach(ranges.size(), [&](size_t range, size_t /*worker*/) {
      staged->AddPart([&](WriteSink& part) {
        RecordApplier applier(table_, columns, times, part, options);
        sorter_.Merge(ranges[range], [&](std::span<const SortRecord> records) {
          cancel_.ThrowIfCancelled();
          applier.Apply(records);
        });
        applier.Finish();
      });
    });
    cancel_.ThrowIfCancelled();
    staged->Commit();
  }

  const WideTable& owner_;
  TableState& table_;
  const std::vector<BulkColumn> columns_;
  const CancelToken& cancel_;
  RecordSorter sorter_;
  std::mutex mutex_;
  size_t rows_ = 0;               // Guarded by mutex_ until Commit.
  std::vector<bool> has_values_;  // By column. Likewise.
};

BulkWriter::BulkWriter(WideTable& table, std::span<const ColumnName> columns,
                       const CancelToken& cancel)
    : statement_(std::make_unique<Statement>(table, columns, cancel)) {}

BulkWriter::~BulkWriter() = default;

void BulkWriter::Add(const BulkRows& rows) { statement_->Add(rows); }

void BulkWriter::Commit() { statement_->Commit(); }

}  // namespace colonnade
