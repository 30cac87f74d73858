#include <algorithm>
#include <mutex>
#include <orc/OrcFile.hh>
#include <utility>

#include "base/error.h"
#include "orc_io/orc.h"
#include "orc_io/orc_types.h"
#include "types/calendar.h"
#include "types/nested.h"

namespace colonnade {
namespace {

// A stripe is built in memory, and a statement may be writing several files.
constexpr uint64_t kStripeBytes = uint64_t{16} << 20;

orc::CompressionKind CompressionNamed(std::string_view name) {
  constexpr std::pair<std::string_view, orc::CompressionKind> kKinds[] = {
      {"none", orc::CompressionKind_NONE},
      {"zlib", orc::CompressionKind_ZLIB},
      {"snappy", orc::CompressionKind_SNAPPY},
      {"lz4", orc::CompressionKind_LZ4},
      {"zstd", orc::CompressionKind_ZSTD}};
  for (const auto& [known, kind] : kKinds) {
    if (known == name) return kind;
  }
  Fail(ErrorCode::kUnsupported, "the compression is none, zlib, snappy, lz4 or zstd, not '{}'",
       name);
}

void TimesToOrc(const Vector& from, orc::TimestampVectorBatch& to) {
  for (size_t row = 0; row < from.size(); ++row) {
    const Int128 time = from.IsNull(row) ? 0 : from.values<Int128>()[row];
    to.data[row] = SecondsOf(time);
    to.nanoseconds[row] = static_cast<int64_t>(time - Int128{to.data[row]} * kNanosPerSecond);
    // The format stores these exactly as it does the times one second later.
    if (to.data[row] == -1 && to.nanoseconds[row] >= kNanosPerMilli) {
      Fail(ErrorCode::kInvalid, "the format cannot hold a time within the last second of 1969");
    }
  }
}

class OrcWriter final : public FileWriter {
 public:
  OrcWriter(const std::filesystem::path& path, std::span<const Field> columns,
            std::string_view compression) {
    Naming([&] {
      for (const Field& column : columns)
        type_->addStructField(column.name, TypeInOrc(column.type));
      orc::WriterOptions options;
      options.setStripeSize(kStripeBytes).setCompression(CompressionNamed(compression));
      // Hive's own threshold. The library's is never to use a dictionary.
      options.setDictionaryKeySizeThreshold(0.8);
      file_ = orc::writeLocalFile(path.string());
      writer_ = orc::createWriter(*type_, file_.get(), options);
      batch_ = writer_->createRowBatch(kBatchRows);
    });
  }

  void Append(const Batch& rows) override {
    const std::scoped_lock lock(mutex_);
    Naming([&] {
      const auto& fields = static_cast<orc::StructVectorBatch&>(*batch_).fields;
      for (size_t i = 0; i < fields.size(); ++i) Fill(rows.columns[i], *fields[i]);
      batch_->numElements = rows.rows;
      writer_->add(*batch_);
      lent_.clear();
    });
  }

  void Close() override {
    Naming([&] { writer_->close(); });
  }

 private:
  static void Naming(const std::function<void()>& work) {
    try {
      work();
    } catch (const Error& error) {
      Fail(error.code(), "Cannot write ORC: {}", error.what());
    } catch (const std::exception& error) {
      Fail(ErrorCode::kIo, "Cannot write ORC: {}", error.what());
    }
  }

  void Fill(const Vector& from, orc::ColumnVectorBatch& to) {
    const Type& type = from.type();
    const size_t rows = from.size();
    to.resize(rows);
    to.numElements = rows;
    to.hasNulls = from.nulls() != nullptr;
    for (size_t row = 0; row < rows; ++row) to.notNull[row] = from.IsNull(row) ? 0 : 1;
    if (type.is_nested()) {
      FillNested(from, to);
    } else if (type.id == TypeId::kTimestamp || type.id == TypeId::kTimestampLocal) {
      TimesToOrc(from, static_cast<orc::TimestampVectorBatch&>(to));
    } else if (type.physical() == Physical::kBytes) {
      auto& strings = static_cast<orc::StringVectorBatch&>(to);
      for (size_t row = 0; row < rows; ++row) {
        const std::string_view text = from.values<std::string_view>()[row];
        strings.data[row] = const_cast<char*>(text.empty() ? "" : text.data());
        strings.length[row] = std::ssize(text);
      }
      lent_.push_back(from);
    } else if (type.physical() == Physical::kDouble) {
      std::copy_n(from.values<double>(), rows,
                  static_cast<orc::DoubleVectorBatch&>(to).data.data());
    } else if (type.physical() == Physical::kWide) {
      for (size_t row = 0; row < rows; ++row) {
        const Int128 value = from.values<Int128>()[row];
        static_cast<orc::Decimal128VectorBatch&>(to).values[row] = {
            static_cast<int64_t>(value >> 64), static_cast<uint64_t>(value)};
      }
    } else {
      std::copy_n(from.values<int64_t>(), rows,
                  type.id == TypeId::kDecimal
                      ? static_cast<orc::Decimal64VectorBatch&>(to).values.data()
                      : static_cast<orc::LongVectorBatch&>(to).data.data());
    }
  }

  void FillNested(const Vector& from, orc::ColumnVectorBatch& to) {
    Unnested parts = Unnest(from);
    std::vector<orc::ColumnVectorBatch*> children;
    if (from.type().id == TypeId::kStruct) {
      children = static_cast<orc::StructVectorBatch&>(to).fields;
    } else if (from.type().id == TypeId::kArray) {
      auto& lists = static_cast<orc::ListVectorBatch&>(to);
      std::ranges::copy(parts.offsets, lists.offsets.data());
      children = {lists.elements.get()};
    } else if (from.type().id == TypeId::kMap) {
      auto& maps = static_cast<orc::MapVectorBatch&>(to);
      std::ranges::copy(parts.offsets, maps.offsets.data());
      children = {maps.keys.get(), maps.elements.get()};
    } else {
      auto& unions = static_cast<orc::UnionVectorBatch&>(to);
      children = unions.children;
      std::vector<std::vector<uint32_t>> rows_of(children.size());
      for (size_t row = 0; row < from.size(); ++row) {
        // The library would write a NULL's place in a child too.
        if (from.IsNull(row)) Fail(ErrorCode::kUnsupported, "a NULL UNIONTYPE is not supported");
        unions.tags[row] = parts.tags[row];
        unions.offsets[row] = rows_of[parts.tags[row]].size();
        rows_of[parts.tags[row]].push_back(row);
      }
      for (size_t i = 0; i < children.size(); ++i) {
        parts.children[i] = parts.children[i].Take(rows_of[i]);
      }
    }
    for (size_t i = 0; i < children.size(); ++i) Fill(parts.children[i], *children[i]);
  }

  const std::unique_ptr<orc::Type> type_ = orc::createStructType();
  std::unique_ptr<orc::OutputStream> file_;
  std::mutex mutex_;
  std::unique_ptr<orc::Writer> writer_;
  std::unique_ptr<orc::ColumnVectorBatch> batch_;
  std::vector<Vector> lent_;  // Whose strings batch_ points to.
};

}  // namespace

std::unique_ptr<FileWriter> NewOrcWriter(const std::filesystem::path& path,
                                         std::span<const Field> columns,
                                         std::string_view compression) {
  return std::make_unique<OrcWriter>(path, columns, compression);
}

}  // namespace colonnade
