#include "tablespace/format/partition_writer.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <optional>

#include "tablespace/format/index_builder.h"
#include "tablespace/format/run_writer.h"

namespace colonnade::tablespace {
namespace {

// SQLite stores NaN as NULL, and negative zero as zero.
Vector AsSqliteStores(const Vector& column) {
  if (column.type().physical() != Physical::kDouble) return column;
  Vector stored(column.type(), column.size());
  stored.AddNulls(column);
  for (size_t i = 0; i < column.size(); ++i) {
    const double value = column.values<double>()[i];
    stored.mutable_values<double>()[i] = value + 0.0;
    if (std::isnan(value)) stored.mutable_nulls()[i] = 1;
  }
  return stored;
}

}  // namespace

struct PartitionWriter::State {
  RunWriter& RunOf(size_t table, bool staged) {
    if (run && table == open_table) return *run;
    CloseRun();
    assert(directory.tables[table].run.segments.empty());
    std::vector<Type> types;
    for (const ColumnSchema& column : directory.schema.tables[table].columns) {
      types.push_back(column.type());
    }
    open_table = table;
    directory.tables[table].staged = staged;
    return run.emplace(output, std::move(types),
                       staged ? RunWriter::Shape::kWithMisfits : RunWriter::Shape::kValues);
  }

  void CloseRun() {
    if (run) directory.tables[open_table].run = std::move(*run).Finish();
    run.reset();
  }

  State(const std::filesystem::path& path, Resources& shared, const CancelToken& token)
      : output(path), resources(shared), cancel(token) {}

  PartitionOutput output;
  Resources& resources;
  const CancelToken& cancel;
  Directory directory;
  size_t open_table = 0;
  std::optional<RunWriter> run;
};

PartitionWriter::PartitionWriter(const std::filesystem::path& path, PartitionSchema schema,
                                 Resources& resources, const CancelToken& cancel)
    : state_(std::make_unique<State>(path, resources, cancel)) {
  for (const TableSchema& table : schema.tables) {
    state_->directory.tables.emplace_back().run.mixed.resize(table.columns.size());
  }
  state_->directory.schema = std::move(schema);
}

PartitionWriter::~PartitionWriter() = default;

const PartitionSchema& PartitionWriter::schema() const { return state_->directory.schema; }

void PartitionWriter::Append(size_t table, const Batch& rows) {
  state_->cancel.ThrowIfCancelled();
  Batch stored{.rows = rows.rows};
  for (const Vector& column : rows.columns) stored.columns.push_back(AsSqliteStores(column));
  state_->RunOf(table, /*staged=*/false).Append(stored);
}

void PartitionWriter::AppendRow(size_t table, int64_t rowid, std::span<const Datum> values) {
  state_->cancel.ThrowIfCancelled();
  state_->RunOf(table, /*staged=*/true).AppendRow(values, rowid);
}

void PartitionWriter::Finish() {
  state_->CloseRun();
  Directory& directory = state_->directory;
  for (size_t i = 0; i < directory.tables.size(); ++i) {
    BuildIndexes(directory.schema.tables[i], directory.tables[i], state_->output, state_->resources,
                 state_->cancel);
  }
  state_->output.Finish(directory);
}

}  // namespace colonnade::tablespace
