#include "arrow_io/arrow_import.h"

#include <algorithm>
#include <system_error>
#include <utility>

#include "arrow_io/arrow_column.h"
#include "base/error.h"
#include "types/decimal.h"

namespace colonnade {
namespace {

// One of Arrow's structs, which is released with this.
template <typename Node>
struct Held : Node {
  Held() : Node{} {}
  explicit Held(Node& taken) : Node(taken) { taken.release = nullptr; }
  Held(const Held&) = delete;
  Held& operator=(const Held&) = delete;
  ~Held() {
    if (this->release != nullptr) this->release(this);
  }
};

class ArrowFeed final : public RowFeed {
 public:
  ArrowFeed(ArrowArrayStream& stream, AroundWait around_wait)
      : stream_(stream), around_wait_(std::move(around_wait)) {
    if (stream_.release == nullptr) Fail(ErrorCode::kInvalid, "The Arrow stream has been released");
    Held<ArrowSchema> schema;
    Check(stream_.get_schema(&stream_, &schema));
    if (std::string_view(schema.format) != "+s") {
      Fail(ErrorCode::kInvalid, "The Arrow stream must hold a table, and not a single column");
    }
    for (const ArrowSchema* field : std::span(schema.children, schema.n_children)) {
      const std::string name = field->name != nullptr ? field->name : "";
      columns_.push_back(
          {name, InColumn(name, [&] { return readers_.emplace_back(*field).type(); })});
    }
  }

  const std::vector<Field>& columns() const override { return columns_; }

  std::optional<Piece> Next() override {
    while (taken_ == rows_) {
      if (!FetchArray()) return std::nullopt;
    }
    const size_t count = std::min(rows_per_piece_, rows_ - taken_);
    const ArrowColumn::Rows rows{count, array_->offset + static_cast<int64_t>(taken_)};
    taken_ += count;
    return Piece{[this, array = array_, rows] { return Decode(array, rows); }, count * row_bytes_};
  }

 private:
  void Check(int status) {
    if (status == 0) return;
    const char* reason = stream_.get_last_error(&stream_);
    Fail(ErrorCode::kInvalid, "The Arrow stream failed: {}",
         reason != nullptr ? reason : std::generic_category().message(status));
  }

  bool FetchArray() {
    constexpr size_t kPieceBytes = size_t{16} << 20;
    const auto array = std::make_shared<Held<ArrowArray>>();
    const auto fetch = [&] { Check(stream_.get_next(&stream_, array.get())); };
    around_wait_ ? around_wait_(fetch) : fetch();
    if (array->release == nullptr) return false;
    if (array->n_children != std::ssize(readers_) || array->null_count > 0) {
      Fail(ErrorCode::kInvalid, "A batch of the Arrow stream has NULL rows, or other columns");
    }
    size_t bytes = 0;
    for (size_t i = 0; i < readers_.size(); ++i) bytes += readers_[i].BytesOf(*array->children[i]);
    array_ = array;
    rows_ = array->length;
    taken_ = 0;
    row_bytes_ = bytes / std::max<size_t>(rows_, 1) + 1;
    // The size counts all of any buffer that batches share, so it must not make pieces tiny.
    rows_per_piece_ = std::clamp<size_t>(kPieceBytes / row_bytes_, 64, kBatchRows);
    return true;
  }

  Batch Decode(const std::shared_ptr<const ArrowArray>& array, ArrowColumn::Rows rows) const {
    Batch batch{.rows = rows.count};
    for (size_t i = 0; i < readers_.size(); ++i) {
      batch.columns.push_back(InColumn(
          columns_[i].name, [&] { return readers_[i].Read(*array->children[i], rows, array); }));
    }
    return batch;
  }

  Held<ArrowArrayStream> stream_;
  const AroundWait around_wait_;
  std::vector<Field> columns_;
  std::vector<ArrowColumn> readers_;
  std::shared_ptr<const ArrowArray> array_;
  size_t rows_ = 0;
  size_t taken_ = 0;
  size_t row_bytes_ = 0;
  size_t rows_per_piece_ = 0;
};

Parameter TimeParameter(Int128 nanos, TypeId type) {
  if (nanos == static_cast<int64_t>(nanos) && type != TypeId::kTimestampLocal) {
    const std::chrono::nanoseconds length(static_cast<int64_t>(nanos));
    return type == TypeId::kTimestamp ? Parameter(Timestamp(length)) : length;
  }
  if (nanos % 1000 != 0 || type == TypeId::kIntervalDayTime) {
    Fail(ErrorCode::kUnsupported, "the value is too long or too exact for a parameter");
  }
  MicroTimestamp parameter{.in_utc = type == TypeId::kTimestampLocal};
  parameter.time += std::chrono::microseconds(static_cast<int64_t>(nanos / 1000));
  return parameter;
}

Parameter ParameterAt(const Vector& values, size_t row) {
  const Type& type = values.type();
  if (values.IsNull(row)) return nullptr;
  if (type.is_integer()) return values.values<int64_t>()[row];
  switch (type.id) {
    case TypeId::kBoolean:
      return values.values<int64_t>()[row] != 0;
    case TypeId::kFloat:
    case TypeId::kDouble:
      return values.values<double>()[row];
    case TypeId::kString:
      return std::string(values.values<std::string_view>()[row]);
    case TypeId::kBinary:
      return Binary{std::string(values.values<std::string_view>()[row])};
    case TypeId::kDate:
      return std::chrono::sys_days(std::chrono::days(values.values<int64_t>()[row]));
    case TypeId::kDecimal: {
      DecimalText decimal;
      AppendDecimal(decimal.text,
                    type.physical() == Physical::kWide ? values.values<Int128>()[row]
                                                       : values.values<int64_t>()[row],
                    type.scale);
      return decimal;
    }
    case TypeId::kTimestamp:
    case TypeId::kTimestampLocal:
    case TypeId::kIntervalDayTime:
      return TimeParameter(values.values<Int128>()[row], type.id);
    default:
      Fail(ErrorCode::kUnsupported, "a parameter cannot be {}", type.ToString());
  }
}

}  // namespace

std::unique_ptr<RowFeed> ImportArrowStream(ArrowArrayStream& stream, AroundWait around_wait) {
  return std::make_unique<ArrowFeed>(stream, std::move(around_wait));
}

std::vector<std::vector<Parameter>> ReadParameterRows(RowFeed& feed, size_t max_bytes) {
  std::vector<std::vector<Parameter>> rows;
  size_t bytes = 0;
  while (const std::optional<RowFeed::Piece> piece = feed.Next()) {
    const Batch batch = piece->decode();
    bytes += batch.ByteSize() + batch.rows * (batch.columns.size() + 1) * sizeof(Parameter);
    if (bytes > max_bytes) {
      Fail(ErrorCode::kLimit, "Parameters may take at most {} bytes. Use bulk ingest for more",
           fmt::group_digits(max_bytes));
    }
    for (size_t row = 0; row < batch.rows; ++row) {
      std::vector<Parameter>& values = rows.emplace_back();
      for (size_t i = 0; i < batch.columns.size(); ++i) {
        values.push_back(
            InColumn(feed.columns()[i].name, [&] { return ParameterAt(batch.columns[i], row); }));
      }
    }
  }
  return rows;
}

}  // namespace colonnade
