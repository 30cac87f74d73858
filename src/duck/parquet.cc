#include "duck/parquet.h"

#include <cstdio>
#include <duckdb/common/vector_operations/vector_operations.hpp>

#include "base/error.h"
#include "base/file.h"
#include "duck/chunk_stream.h"
#include "duck/convert.h"
#include "types/calendar.h"
#include "types/map.h"

namespace colonnade {
namespace {

using DuckTypeId = duckdb::LogicalTypeId;

// The narrowest Hive type that holds every value. A timestamp with a zone is read as UTC.
std::optional<Type> HiveTypeOf(const duckdb::LogicalType& type) {
  switch (type.id()) {
    case DuckTypeId::BOOLEAN:
      return TypeId::kBoolean;
    case DuckTypeId::TINYINT:
      return TypeId::kTinyInt;
    case DuckTypeId::SMALLINT:
    case DuckTypeId::UTINYINT:
      return TypeId::kSmallInt;
    case DuckTypeId::INTEGER:
    case DuckTypeId::USMALLINT:
      return TypeId::kInt;
    case DuckTypeId::BIGINT:
    case DuckTypeId::UINTEGER:
      return TypeId::kBigInt;
    case DuckTypeId::UBIGINT:
      return Type::Decimal(20, 0);
    case DuckTypeId::FLOAT:
      return TypeId::kFloat;
    case DuckTypeId::DOUBLE:
      return TypeId::kDouble;
    case DuckTypeId::DECIMAL:
      return Type::Decimal(duckdb::DecimalType::GetWidth(type),
                           duckdb::DecimalType::GetScale(type));
    case DuckTypeId::VARCHAR:
    case DuckTypeId::UUID:
    case DuckTypeId::SQLNULL:
      return TypeId::kString;
    case DuckTypeId::BLOB:
      return TypeId::kBinary;
    case DuckTypeId::DATE:
      return TypeId::kDate;
    case DuckTypeId::TIMESTAMP:
    case DuckTypeId::TIMESTAMP_TZ:
    case DuckTypeId::TIMESTAMP_NS:
      return TypeId::kTimestamp;
    default:
      return std::nullopt;
  }
}

Vector ReadColumn(duckdb::Vector& values, size_t rows, const Field& column) {
  const DuckTypeId from = values.GetType().id();
  if (column.type.id == TypeId::kString && from != DuckTypeId::VARCHAR) {
    duckdb::Vector text(DuckTypeId::VARCHAR);
    duckdb::VectorOperations::DefaultCast(values, text, rows);
    return CopyFromDuck(text, rows, column.type);
  }
  const auto require = [&column](auto valid) {
    if (!valid) Fail(ErrorCode::kInvalid, "column `{}` has a year outside 1 to 9999", column.name);
    return valid;
  };
  if (column.type.id == TypeId::kDate) {
    return Map(column.type, CopyFromDuck(values, rows, TypeId::kBigInt),
               [&](int64_t date) { return require(ValidDate(date)); });
  }
  if (column.type.id == TypeId::kTimestamp) {
    const Int128 unit = from == DuckTypeId::TIMESTAMP_NS ? 1 : 1000;
    return Map(column.type, CopyFromDuck(values, rows, TypeId::kBigInt),
               [&](int64_t ticks) { return require(ValidTimestamp(ticks * unit)); });
  }
  return CopyFromDuck(values, rows, column.type);
}

class ParquetRows final : public BatchSource {
 public:
  ParquetRows(DuckEngine& engine, const std::filesystem::path& path)
      : path_(path.string()), file_(std::fopen(path.c_str(), "rbe")), stream_(engine) {
    if (!file_) FailWithErrno("open", path);
    // DuckDB would read the real path as a pattern, an address or a list of partitions.
    alias_ = fmt::format("/dev/fd/{}", fileno(file_.get()));
    NamingTheFile([this] { Start(); });
  }

  const std::vector<Field>& columns() const { return columns_; }
  uint64_t row_count() const { return row_count_; }

  std::optional<Batch> Next() override {
    std::optional<Batch> batch;
    NamingTheFile([&] {
      const std::unique_ptr<duckdb::DataChunk> chunk = stream_.Next();
      if (!chunk) return;
      batch = Batch{.rows = chunk->size()};
      for (size_t i = 0; i < columns_.size(); ++i) {
        batch->columns.push_back(ReadColumn(chunk->data[i], batch->rows, columns_[i]));
      }
    });
    return batch;
  }

 private:
  struct CloseFile {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  void Start() {
    stream_.Start(fmt::format("SELECT count(*) FROM read_parquet('{}')", alias_));
    row_count_ = stream_.Next()->GetValue(0, 0).GetValue<uint64_t>();
    const duckdb::QueryResult& result =
        stream_.Start(fmt::format("FROM read_parquet('{}')", alias_));
    for (size_t i = 0; i < result.names.size(); ++i) {
      const std::optional<Type> type = HiveTypeOf(result.types[i]);
      if (!type) {
        Fail(ErrorCode::kUnsupported, "column `{}` has the type {}, which is not supported yet",
             result.names[i], result.types[i].ToString());
      }
      columns_.push_back({result.names[i], *type});
    }
  }

  template <typename Work>
  void NamingTheFile(const Work& work) {
    try {
      work();
    } catch (const Error& error) {
      Fail(error.code(), "Cannot read {} as Parquet: {}", path_,
           duckdb::StringUtil::Replace(error.what(), alias_, path_));
    }
  }

  std::string path_;
  std::unique_ptr<std::FILE, CloseFile> file_;
  std::string alias_;
  ChunkStream stream_;
  std::vector<Field> columns_;
  uint64_t row_count_ = 0;
};

}  // namespace

ParquetFile OpenParquet(DuckEngine& engine, const std::filesystem::path& path) {
  auto rows = std::make_unique<ParquetRows>(engine, path);
  return {rows->columns(), rows->row_count(), std::move(rows)};
}

}  // namespace colonnade
