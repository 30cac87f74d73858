#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <orc/OrcFile.hh>
#include <utility>

#include "base/error.h"
#include "base/file.h"
#include "formats/unpacking.h"
#include "orc_io/orc.h"
#include "orc_io/orc_clock.h"
#include "orc_io/orc_types.h"
#include "types/calendar.h"
#include "types/nested.h"

namespace colonnade {
namespace {

// With more ranges than this, only their outermost bounds are tested.
constexpr size_t kMaxOrcRanges = 64;

template <typename Work>
auto NamingOrcFile(const std::string& name, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    Fail(error.code(), "Cannot read {} as ORC: {}", name, error.what());
  } catch (const std::exception& error) {
    Fail(ErrorCode::kInvalid, "Cannot read {} as ORC: {}", name, error.what());
  }
}

// The library allocates whatever sizes a file states. Thread-safe.
class BoundedPool final : public orc::MemoryPool {
 public:
  explicit BoundedPool(UnpackingLimit limit) : limit_(limit) {}

  char* malloc(uint64_t size) override {
    limit_.Check(size);
    limit_.Check(held_bytes_ + size);
    auto* header = new (::operator new(sizeof(Header) + size)) Header{size};
    held_bytes_ += size;
    return reinterpret_cast<char*>(header + 1);
  }

  void free(char* bytes) override {
    if (bytes == nullptr) return;
    Header* header = reinterpret_cast<Header*>(bytes) - 1;
    held_bytes_ -= header->size;
    ::operator delete(header);
  }

 private:
  struct alignas(std::max_align_t) Header {
    size_t size;
  };

  const UnpackingLimit limit_;
  std::atomic<size_t> held_bytes_ = 0;
};

// Copies the library's batches, which it overwrites.
class OrcValues {
 public:
  OrcValues(const OrcClock& clock, UnpackingLimit limit) : limit_(limit), clock_(clock) {}

  Vector Read(orc::ColumnVectorBatch& from, size_t rows, const orc::Type& stored,
              const Type& type) const {
    if (type.is_nested()) return ReadNested(from, rows, stored, type);
    if (type.id == TypeId::kTimestamp) return ReadTimes(from, rows, stored);
    if (type.physical() == Physical::kBytes) return ReadStrings(from, rows, stored, type);
    if (type.physical() == Physical::kDouble) {
      const double* in = static_cast<orc::DoubleVectorBatch&>(from).data.data();
      return Copy(from, rows, type, [in](size_t row) { return in[row]; });
    }
    if (type.physical() == Physical::kWide) {
      const orc::Int128* in = static_cast<orc::Decimal128VectorBatch&>(from).values.data();
      return Copy(from, rows, type, [in](size_t row) {
        return Int128{in[row].getHighBits()} << 64 | in[row].getLowBits();
      });
    }
    const int64_t* in = type.id == TypeId::kDecimal
                            ? static_cast<orc::Decimal64VectorBatch&>(from).values.data()
                            : static_cast<orc::LongVectorBatch&>(from).data.data();
    if (type.id == TypeId::kDate) {
      return Copy(from, rows, type, [in](size_t row) { return InYears(ValidDate(in[row])); });
    }
    return Copy(from, rows, type, [in](size_t row) { return in[row]; });
  }

 private:
  template <typename T>
  static T InYears(std::optional<T> valid) {
    if (!valid) Fail(ErrorCode::kInvalid, "a year is outside 1 to 9999");
    return *valid;
  }

  template <typename Get>
  static Vector Copy(orc::ColumnVectorBatch& from, size_t rows, const Type& type, const Get& get) {
    using T = decltype(get(0));
    Vector result(type, rows);
    T* out = result.mutable_values<T>();
    if (!from.hasNulls) {
      for (size_t row = 0; row < rows; ++row) out[row] = get(row);
      return result;
    }
    uint8_t* nulls = result.mutable_nulls();
    const char* present = from.notNull.data();
    for (size_t row = 0; row < rows; ++row) {
      nulls[row] = present[row] == 0;
      out[row] = present[row] != 0 ? get(row) : T{};
    }
    return result;
  }

  Vector ReadStrings(orc::ColumnVectorBatch& from, size_t rows, const orc::Type& stored,
                     const Type& type) const {
    auto& strings = static_cast<orc::StringVectorBatch&>(from);
    Vector result = Copy(from, rows, type,
                         [in = strings.data.data(), sizes = strings.length.data()](size_t row) {
                           return std::string_view(in[row], sizes[row]);
                         });
    // Each row may repeat one long entry of a dictionary.
    const size_t bytes = result.ByteSize() - rows * sizeof(std::string_view);
    limit_.Check(bytes);
    char* next = result.heap().Allocate(bytes);
    const bool padded = stored.getKind() == orc::CHAR;
    for (std::string_view& text : std::span(result.mutable_values<std::string_view>(), rows)) {
      if (padded) text = text.substr(0, text.find_last_not_of(' ') + 1);
      char* end = std::ranges::copy(text, next).out;
      text = {std::exchange(next, end), end};
    }
    return result;
  }

  Vector ReadTimes(orc::ColumnVectorBatch& from, size_t rows, const orc::Type& stored) const {
    auto& times = static_cast<orc::TimestampVectorBatch&>(from);
    const bool is_local = stored.getKind() == orc::TIMESTAMP;
    return Copy(from, rows, TypeId::kTimestamp, [&](size_t row) {
      const int64_t nanos = times.nanoseconds[row];
      const int64_t seconds =
          is_local ? clock_.LocalSeconds(times.data[row], nanos) : times.data[row];
      return InYears(ValidTimestamp(Int128{seconds} * kNanosPerSecond + nanos));
    });
  }

  Vector ReadNested(orc::ColumnVectorBatch& from, size_t rows, const orc::Type& stored,
                    const Type& type) const {
    Unnested parts{.offsets = {0}};
    std::vector<uint8_t> nulls(rows);
    for (size_t row = 0; row < rows && from.hasNulls; ++row) nulls[row] = from.notNull[row] == 0;
    const auto add_child = [&](orc::ColumnVectorBatch& child, size_t size) {
      const size_t i = parts.children.size();
      parts.children.push_back(Read(child, size, *stored.getSubtype(i), type.field(i)));
    };
    if (type.id == TypeId::kStruct) {
      for (auto* field : static_cast<orc::StructVectorBatch&>(from).fields) add_child(*field, rows);
    } else if (type.id == TypeId::kArray) {
      auto& lists = static_cast<orc::ListVectorBatch&>(from);
      if (rows > 0) parts.offsets.assign(lists.offsets.data(), lists.offsets.data() + rows + 1);
      add_child(*lists.elements, parts.offsets.back());
    } else if (type.id == TypeId::kMap) {
      auto& maps = static_cast<orc::MapVectorBatch&>(from);
      if (rows > 0) parts.offsets.assign(maps.offsets.data(), maps.offsets.data() + rows + 1);
      add_child(*maps.keys, parts.offsets.back());
      add_child(*maps.elements, parts.offsets.back());
    } else {
      auto& unions = static_cast<orc::UnionVectorBatch&>(from);
      parts.tags.assign(unions.tags.data(), unions.tags.data() + rows);
      for (size_t i = 0; i < unions.children.size(); ++i) {
        // An alternative holds only its own rows. What the others are given is never read.
        std::vector<uint32_t> places(rows);
        uint32_t size = 0;
        for (size_t row = 0; row < rows; ++row) {
          places[row] = size;
          if (nulls[row] == 0 && parts.tags[row] == i) ++size;
        }
        add_child(*unions.children[i], size);
        Vector& child = parts.children.back();
        child = Vector::Concat(std::array{child, Vector::Repeat(child.type(), {}, 1)}).Take(places);
      }
      for (size_t row = 0; row < rows; ++row) {
        if (nulls[row] == 0 && parts.tags[row] >= parts.children.size()) {
          Fail(ErrorCode::kInvalid, "a union has an unknown tag");
        }
      }
    }
    return Nest(type, parts, rows, nulls.data());
  }

  UnpackingLimit limit_;
  OrcClock clock_;
};

// What the pieces of one file share.
struct OrcScan {
  std::string name;
  UnpackingLimit limit;
  BoundedPool pool{limit};
  std::unique_ptr<orc::Reader> reader;
  std::vector<Field> selected;
};

class Stripe final : public BatchSource {
 public:
  Stripe(std::shared_ptr<const OrcScan> scan, const orc::RowReaderOptions& options,
         const OrcClock& clock)
      : scan_(std::move(scan)),
        rows_(scan_->reader->createRowReader(clock.Adjusted(options))),
        batch_(rows_->createRowBatch(kBatchRows)),
        values_(clock, scan_->limit) {}

  std::optional<Batch> Next() override {
    return NamingOrcFile(scan_->name, [this]() -> std::optional<Batch> {
      if (!rows_->next(*batch_)) return std::nullopt;
      Batch batch{.rows = batch_->numElements};
      const auto& fields = static_cast<orc::StructVectorBatch&>(*batch_).fields;
      for (size_t i = 0; i < fields.size(); ++i) {
        batch.columns.push_back(values_.Read(*fields[i], batch.rows,
                                             *rows_->getSelectedType().getSubtype(i),
                                             scan_->selected[i].type));
      }
      return batch;
    });
  }

 private:
  const std::shared_ptr<const OrcScan> scan_;
  const std::unique_ptr<orc::RowReader> rows_;
  const std::unique_ptr<orc::ColumnVectorBatch> batch_;
  const OrcValues values_;
};

orc::Literal LiteralOf(const Value& value, const Type& type) {
  if (const auto* text = std::get_if<std::string>(&value)) return {text->data(), text->size()};
  const auto* narrow = std::get_if<int64_t>(&value);
  const Int128 number = narrow != nullptr ? *narrow : std::get<Int128>(value);
  if (type.id == TypeId::kDecimal) {
    return {orc::Int128(static_cast<int64_t>(number >> 64), static_cast<uint64_t>(number)),
            type.precision, type.scale};
  }
  if (type.id == TypeId::kDate) return {orc::PredicateDataType::DATE, static_cast<int64_t>(number)};
  return {static_cast<int64_t>(number)};
}

// The statistics of times depend on zones, and those of a CHAR on its padding.
bool HasPlainStatistics(const orc::Type& stored, const Type& type) {
  return type.is_integer() || type.id == TypeId::kDate ||
         (type.id == TypeId::kDecimal && stored.getPrecision() > 0) ||
         (type.id == TypeId::kString && stored.getKind() != orc::CHAR);
}

void AddRanges(orc::SearchArgumentBuilder& test, std::vector<ValueRange> ranges, uint64_t column,
               const Type& type) {
  if (ranges.size() > kMaxOrcRanges) ranges = {{ranges.front().low, ranges.back().high}};
  test.startOr();
  for (const auto& [low, high] : ranges) {
    test.startAnd().literal(orc::TruthValue::YES);
    if (low != Value()) {
      const orc::Literal bound = LiteralOf(low, type);
      test.startNot().lessThan(column, bound.getType(), bound).end();
    }
    if (high != Value()) {
      const orc::Literal bound = LiteralOf(high, type);
      test.lessThanEquals(column, bound.getType(), bound);
    }
    test.end();
  }
  test.end();
}

class OrcFile final : public TypedFile {
 public:
  OrcFile(const std::filesystem::path& path, std::string name, UnpackingLimit limit)
      : scan_(std::make_shared<OrcScan>(std::move(name), limit)) {
    if (::access(path.c_str(), R_OK) != 0) FailWithErrno("open", scan_->name);
    NamingOrcFile(scan_->name, [&] {
      scan_->reader = orc::createReader(orc::readLocalFile(path.string()),
                                        orc::ReaderOptions().setMemoryPool(scan_->pool));
      const orc::Type& row = scan_->reader->getType();
      if (row.getKind() != orc::STRUCT) Fail(ErrorCode::kUnsupported, "its rows are not structs");
      for (size_t i = 0; i < row.getSubtypeCount(); ++i) {
        columns_.push_back({row.getFieldName(i), TypeFromOrc(*row.getSubtype(i))});
      }
    });
    options_.forcedScaleOnHive11Decimal(kScaleOfUnsizedDecimal);
  }

  const std::vector<Field>& columns() const override { return columns_; }
  uint64_t row_count() const override { return scan_->reader->getNumberOfRows(); }

  void Select(std::span<const Wanted> wanted) override {
    std::list<uint64_t> fields;
    std::unique_ptr<orc::SearchArgumentBuilder> test;
    for (const auto& [column, ranges] : wanted) {
      const Field& field = scan_->selected.emplace_back(columns_[column]);
      const orc::Type& stored = *scan_->reader->getType().getSubtype(column);
      if (field.type.id == TypeId::kVoid) {
        Fail(ErrorCode::kUnsupported, "{}: column `{}` has the type {}, which is not supported",
             scan_->name, field.name, stored.toString());
      }
      fields.push_back(column);
      if (!ranges || !HasPlainStatistics(stored, field.type)) continue;
      if (!test) (test = orc::SearchArgumentFactory::newBuilder())->startAnd();
      AddRanges(*test, *ranges, stored.getColumnId(), field.type);
    }
    options_.include(fields);
    if (test) options_.searchArgument(test->end().build());
  }

  std::optional<Piece> NextPiece() override {
    if (next_stripe_ == scan_->reader->getNumberOfStripes()) return std::nullopt;
    return NamingOrcFile(scan_->name, [this] {
      const auto stripe = scan_->reader->getStripe(next_stripe_++);
      Piece piece{.first_row = std::exchange(next_row_, next_row_ + stripe->getNumberOfRows())};
      if (scan_->selected.empty()) {
        piece.rows = StreamOf({.rows = stripe->getNumberOfRows()});
      } else {
        piece.rows = std::make_unique<Stripe>(scan_, options_.range(stripe->getOffset(), 1),
                                              OrcClock(stripe->getWriterTimezone()));
      }
      return piece;
    });
  }

 private:
  const std::shared_ptr<OrcScan> scan_;
  std::vector<Field> columns_;
  orc::RowReaderOptions options_;
  uint64_t next_stripe_ = 0;
  uint64_t next_row_ = 0;
};

}  // namespace

std::unique_ptr<TypedFile> OpenOrc(const std::filesystem::path& path, std::string name,
                                   size_t memory_bytes) {
  return std::make_unique<OrcFile>(path, std::move(name), UnpackingLimit(memory_bytes));
}

}  // namespace colonnade
