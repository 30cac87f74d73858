#include <duckdb/catalog/catalog_entry/copy_function_catalog_entry.hpp>
#include <mutex>

#include "duck/direct_calls.h"
#include "duck/parquet.h"
#include "duck/parquet_values.h"

namespace colonnade {
namespace {

constexpr size_t kRowGroupRows = 60 * kBatchRows;
// Encoding a group takes several times its bytes, on each thread. But a reader pays for each
// column of each group, so a wide table's are larger.
constexpr size_t kRowGroupBytes = size_t{16} << 20;
constexpr size_t kRowGroupBytesPerColumn = size_t{128} << 10;

// The thread that fills a row group also encodes it.
struct OpenRowGroup {
  OpenRowGroup(duckdb::ClientContext& client, const duckdb::vector<duckdb::LogicalType>& types)
      : rows(duckdb::make_uniq<duckdb::ColumnDataCollection>(client, types)) {
    chunk.Initialize(client, types);
    rows->InitializeAppend(end);
  }

  bool IsFull() const {
    return rows->Count() >= kRowGroupRows ||
           bytes >= std::max(kRowGroupBytes, kRowGroupBytesPerColumn * rows->ColumnCount());
  }

  duckdb::unique_ptr<duckdb::ColumnDataCollection> rows;
  duckdb::ColumnDataAppendState end;
  duckdb::DataChunk chunk;  // Rows on their way in.
  size_t bytes = 0;
};

class ParquetWriter final : public FileWriter {
 public:
  ParquetWriter(DuckEngine& engine, const std::filesystem::path& path,
                std::span<const Field> columns, const ParquetOptions& options)
      : engine_(engine),
        caller_(engine),
        function_(duckdb::Catalog::GetSystemCatalog(caller_.client())
                      .GetEntry<duckdb::CopyFunctionCatalogEntry>(caller_.client(), DEFAULT_SCHEMA,
                                                                  "parquet")
                      .function) {
    for (const Field& column : columns) {
      names_.push_back(column.name);
      Naming(column.name,
             [&] { types_.push_back(TypeInParquet(column.type, options.nanoseconds)); });
    }
    Naming("", [&] {
      duckdb::CopyInfo info;
      info.options["compression"] = {duckdb::Value(options.compression)};
      duckdb::CopyFunctionBindInput input(info, function_.function_info);
      bound_ = function_.copy_to_bind(caller_.client(), input, names_, types_);
      file_ = function_.copy_to_initialize_global(caller_.client(), *bound_, path.string());
    });
  }

  void Append(const Batch& rows) override {
    if (rows.rows == 0) return;
    std::unique_ptr<OpenRowGroup> group;
    Naming("", [&] { group = TakeGroup(); });
    duckdb::DataChunk& chunk = group->chunk;
    chunk.Reset();
    for (size_t i = 0; i < names_.size(); ++i) {
      Naming(names_[i], [&] { ValuesToParquet(rows.columns[i], chunk.data[i]); });
    }
    chunk.SetCardinality(rows.rows);
    group->bytes += rows.ByteSize();
    Naming("", [&] { group->rows->Append(group->end, chunk); });
    if (group->IsFull()) return Write(*group);
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(group));
  }

  void Close() override {
    JoinShortGroups();
    engine_.resources().pool.ForEach(idle_.size(),
                                     [&](size_t i, size_t /*worker*/) { Write(*idle_[i]); });
    Naming("", [&] { function_.copy_to_finalize(caller_.client(), *bound_, *file_); });
  }

 private:
  std::unique_ptr<OpenRowGroup> TakeGroup() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return std::make_unique<OpenRowGroup>(caller_.client(), types_);
    std::unique_ptr<OpenRowGroup> group = std::move(idle_.back());
    idle_.pop_back();
    return group;
  }

  // Many threads would otherwise leave a small file in many small groups.
  void JoinShortGroups() {
    constexpr size_t kShortBytes = size_t{1} << 20;
    std::ranges::sort(idle_, std::greater(), &OpenRowGroup::bytes);
    while (idle_.size() > 1 && idle_.back()->bytes < kShortBytes) {
      OpenRowGroup& longer = **(idle_.end() - 2);
      longer.rows->Combine(*idle_.back()->rows);
      longer.bytes += idle_.back()->bytes;
      idle_.pop_back();
    }
  }

  void Write(OpenRowGroup& group) {
    group.end = {};
    Naming("", [&] {
      const auto encoded =
          function_.prepare_batch(caller_.client(), *bound_, *file_, std::move(group.rows));
      function_.flush_batch(caller_.client(), *bound_, *file_, *encoded);
    });
  }

  static void Naming(const std::string& column, const std::function<void()>& work) {
    Explained(work, [&](ErrorCode code, const std::string& cause) {
      return Error(code, fmt::format("Cannot write {}as Parquet: {}",
                                     column.empty() ? "" : "column `" + column + "` ", cause));
    });
  }

  DuckEngine& engine_;
  DuckCaller caller_;
  const duckdb::CopyFunction& function_;
  duckdb::vector<std::string> names_;
  duckdb::vector<duckdb::LogicalType> types_;
  duckdb::unique_ptr<duckdb::FunctionData> bound_;
  duckdb::unique_ptr<duckdb::GlobalFunctionData> file_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<OpenRowGroup>> idle_;  // Guarded by mutex_.
};

}  // namespace

std::unique_ptr<FileWriter> NewParquetWriter(DuckEngine& engine, const std::filesystem::path& path,
                                             std::span<const Field> columns,
                                             const ParquetOptions& options) {
  return std::make_unique<ParquetWriter>(engine, path, columns, options);
}

}  // namespace colonnade
