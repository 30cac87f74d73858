#include "duck/parquet.h"

#include <cstdio>
#include <duckdb/catalog/catalog_entry/table_function_catalog_entry.hpp>
#include <duckdb/common/multi_file/multi_file_function.hpp>
#include <duckdb/main/extension/extension_loader.hpp>
#include <duckdb/parser/tableref/table_function_ref.hpp>
#include <duckdb/planner/filter/conjunction_filter.hpp>
#include <duckdb/planner/filter/constant_filter.hpp>
#include <duckdb/planner/filter/optional_filter.hpp>

#include "base/error.h"
#include "base/file.h"
#include "duck/chunk_stream.h"
#include "duck/direct_calls.h"
#include "duck/parquet_values.h"
#include "types/time_zone.h"

namespace colonnade {
namespace {

// With more ranges than this, only their outermost bounds are tested.
constexpr size_t kMaxParquetRanges = 64;

// Returns nullptr if it can test neither bound.
duckdb::unique_ptr<duckdb::TableFilter> FilterOf(const ValueRange& range,
                                                 const duckdb::LogicalType& type) {
  using enum duckdb::ExpressionType;
  auto both = duckdb::make_uniq<duckdb::ConjunctionAndFilter>();
  const auto add = [&](duckdb::ExpressionType test, const Value& value) {
    if (const std::optional<duckdb::Value> bound = BoundInParquet(value, type)) {
      both->child_filters.push_back(duckdb::make_uniq<duckdb::ConstantFilter>(test, *bound));
    }
  };
  if (range.low == range.high) {
    add(COMPARE_EQUAL, range.low);
  } else {
    add(COMPARE_GREATERTHANOREQUALTO, range.low);
    add(COMPARE_LESSTHANOREQUALTO, range.high);
  }
  if (both->child_filters.empty()) return nullptr;
  if (both->child_filters.size() == 1) return std::move(both->child_filters.front());
  return both;
}

void PushRanges(std::span<const ValueRange> ranges, const duckdb::LogicalType& type, size_t place,
                duckdb::TableFilterSet& filters) {
  if (auto outermost = FilterOf({ranges.front().low, ranges.back().high}, type)) {
    filters.PushFilter(duckdb::ColumnIndex(place), std::move(outermost));
  }
  if (ranges.size() == 1 || ranges.size() > kMaxParquetRanges) return;
  auto any = duckdb::make_uniq<duckdb::ConjunctionOrFilter>();
  for (const ValueRange& range : ranges) {
    if (!any->child_filters.emplace_back(FilterOf(range, type))) return;
  }
  filters.PushFilter(duckdb::ColumnIndex(place),
                     duckdb::make_uniq<duckdb::OptionalFilter>(std::move(any)));
}

// What the pieces of one file share.
struct ParquetScan {
  struct CloseFile {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  ParquetScan(DuckEngine& engine, const std::filesystem::path& path, std::string file_name)
      : name(std::move(file_name)),
        file(std::fopen(path.c_str(), "rbe")),
        caller(engine),
        limit(engine.resources().memory_bytes) {
    if (!file) FailWithErrno("open", name);
    // DuckDB would read the real path as a pattern, an address or a list of partitions.
    alias = fmt::format("/dev/fd/{}", fileno(file.get()));
  }

  template <typename Work>
  auto Naming(const Work& work) const {
    return Explained(work, [&](ErrorCode code, const std::string& cause) {
      return Error(code, fmt::format("Cannot read {} as Parquet: {}", name,
                                     duckdb::StringUtil::Replace(cause, alias, name)));
    });
  }

  std::string name;
  std::unique_ptr<std::FILE, CloseFile> file;
  std::string alias;
  DuckCaller caller;
  UnpackingLimit limit;
  duckdb::unique_ptr<duckdb::FunctionData> bound;
  duckdb::TableFilterSet filters;
  duckdb::unique_ptr<duckdb::GlobalTableFunctionState> state;
  std::vector<Field> selected;
  const TimeZone* zone = nullptr;
};

class RowGroup final : public BatchSource {
 public:
  RowGroup(std::shared_ptr<const ParquetScan> scan,
           duckdb::unique_ptr<duckdb::LocalTableFunctionState> state)
      : scan_(std::move(scan)), state_(std::move(state)) {}

  std::optional<Batch> Next() override {
    return scan_->Naming([this] { return Read(); });
  }

 private:
  // The table function itself would go on to the next row group.
  std::optional<Batch> Read() {
    auto& local = state_->Cast<duckdb::MultiFileLocalState>();
    auto& global = scan_->state->Cast<duckdb::MultiFileGlobalState>();
    duckdb::DataChunk& chunk = local.scan_chunk;
    chunk.Reset();
    while (!finished_ && chunk.size() == 0) {
      chunk.Reset();
      duckdb::AsyncResult result = local.reader->Scan(scan_->caller.client(), *global.global_state,
                                                      *local.local_state, chunk);
      if (result.HasTasks()) result.ExecuteTasksSynchronously();
      finished_ = result.GetResultType() == duckdb::AsyncResultType::FINISHED;
    }
    if (chunk.size() == 0) return std::nullopt;
    Batch batch{.rows = chunk.size()};
    for (const Field& column : scan_->selected) {
      try {
        batch.columns.push_back(ValuesFromParquet(chunk.data[batch.columns.size()], batch.rows,
                                                  column.type, scan_->zone, scan_->limit));
      } catch (const Error& error) {
        Fail(error.code(), "column `{}`: {}", column.name, error.what());
      }
    }
    return batch;
  }

  const std::shared_ptr<const ParquetScan> scan_;
  const duckdb::unique_ptr<duckdb::LocalTableFunctionState> state_;
  bool finished_ = false;
};

class ParquetFile final : public TypedFile {
 public:
  ParquetFile(DuckEngine& engine, const std::filesystem::path& path, std::string name)
      : engine_(engine), scan_(std::make_shared<ParquetScan>(engine, path, std::move(name))) {
    scan_->Naming([this] { Bind(); });
  }

  const std::vector<Field>& columns() const override { return columns_; }
  uint64_t row_count() const override { return group_starts_.back(); }

  void Select(std::span<const Wanted> wanted) override {
    scan_->Naming([&] { Start(wanted); });
  }

  std::optional<Piece> NextPiece() override {
    if (next_group_ + 1 >= group_starts_.size()) return std::nullopt;
    const uint64_t first_row = group_starts_[next_group_++];
    if (!input_)
      return Piece{StreamOf({.rows = group_starts_[next_group_] - first_row}), first_row};
    auto state = scan_->Naming(
        [&] { return function_.init_local(scan_->caller.execution, *input_, scan_->state.get()); });
    if (!state) return std::nullopt;
    return Piece{std::make_unique<RowGroup>(scan_, std::move(state)), first_row};
  }

 private:
  void Bind() {
    duckdb::ClientContext& client = scan_->caller.client();
    function_ = duckdb::ExtensionLoader(*client.db, "parquet")
                    .GetTableFunction("read_parquet")
                    .functions.GetFunctionByArguments(client, {duckdb::LogicalType::VARCHAR});
    duckdb::vector<duckdb::Value> arguments = {duckdb::Value(scan_->alias)};
    duckdb::named_parameter_map_t options;
    duckdb::vector<duckdb::LogicalType> no_types;
    duckdb::vector<std::string> names;
    const duckdb::TableFunctionRef reference;
    duckdb::TableFunctionBindInput input(arguments, options, no_types, names,
                                         function_.function_info.get(), nullptr, function_,
                                         reference);
    scan_->bound = function_.bind(client, input, types_, names);
    for (size_t i = 0; i < names.size(); ++i) {
      columns_.push_back({names[i], TypeFromParquet(types_[i])});
    }
    duckdb::GetPartitionStatsInput groups(function_, scan_->bound.get());
    for (const auto& group : function_.get_partition_stats(client, groups)) {
      group_starts_.push_back(group_starts_.back() + group.count);
    }
  }

  void Start(std::span<const Wanted> wanted) {
    if (wanted.empty()) return;
    if (std::ranges::any_of(wanted, [&](auto& it) {
          return columns_[it.column].type.Contains(TypeId::kTimestamp);
        })) {
      scan_->zone = WriterZone();
    }
    duckdb::vector<duckdb::column_t> ids;
    for (const auto& [column, ranges] : wanted) {
      const Field& field = scan_->selected.emplace_back(columns_[column]);
      if (field.type.id == TypeId::kVoid) {
        Fail(ErrorCode::kUnsupported, "column `{}` has the type {}, which is not supported",
             field.name, types_[column].ToString());
      }
      if (ranges && !(scan_->zone != nullptr && field.type.id == TypeId::kTimestamp)) {
        PushRanges(*ranges, types_[column], ids.size(), scan_->filters);
      }
      ids.push_back(column);
    }
    input_.emplace(scan_->bound.get(), std::move(ids), duckdb::vector<duckdb::idx_t>(),
                   scan_->filters.filters.empty() ? nullptr : &scan_->filters);
    scan_->state = function_.init_global(scan_->caller.client(), *input_);
  }

  // Hive moves the INT96 timestamps that it writes to UTC, and notes from which zone.
  const TimeZone* WriterZone() const {
    ChunkStream query(engine_);
    query.Start(
        fmt::format("SELECT value FROM parquet_kv_metadata('{}') WHERE key = 'writer.time.zone'",
                    scan_->alias));
    const std::unique_ptr<duckdb::DataChunk> found = query.Next();
    if (!found) return nullptr;
    const std::string name = duckdb::StringValue::Get(found->GetValue(0, 0));
    query.Start(fmt::format("FROM parquet_schema('{}') WHERE type = 'INT96'", scan_->alias));
    if (!query.Next()) return nullptr;
    return &TimeZone::Require(name);
  }

  DuckEngine& engine_;
  const std::shared_ptr<ParquetScan> scan_;
  duckdb::TableFunction function_;
  duckdb::vector<duckdb::LogicalType> types_;
  std::vector<Field> columns_;
  std::vector<uint64_t> group_starts_ = {0};  // And then the end.
  size_t next_group_ = 0;
  std::optional<duckdb::TableFunctionInitInput> input_;  // Nothing if no column is read.
};

}  // namespace

std::unique_ptr<TypedFile> OpenParquet(DuckEngine& engine, const std::filesystem::path& path,
                                       std::string name) {
  return std::make_unique<ParquetFile>(engine, path, std::move(name));
}

}  // namespace colonnade
