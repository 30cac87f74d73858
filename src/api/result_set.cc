#include "api/result_set.h"

#include <exception>
#include <string>
#include <utility>
#include <vector>

#include "api/arrow_export.h"
#include "base/error.h"
#include "types/calendar.h"
#include "types/decimal.h"
#include "types/text.h"

namespace colonnade {
namespace {

// A result's rows, which can be taken one at a time or in batches.
class PendingRows final : public BatchSource {
 public:
  PendingRows(std::shared_ptr<const void> owner, std::unique_ptr<BatchSource> source)
      : owner_(std::move(owner)), source_(std::move(source)) {}

  bool NextRow() {
    if (taken_ == batch_.rows) Fetch();
    if (batch_.rows == 0) return false;
    ++taken_;
    return true;
  }
  bool on_row() const { return taken_ > 0; }
  size_t row() const { return taken_ - 1; }
  const Vector& column(size_t index) const { return batch_.columns[index]; }

  std::optional<Batch> Next() override {
    if (taken_ == batch_.rows) Fetch();
    if (batch_.rows == 0) return std::nullopt;
    const size_t first = std::exchange(taken_, batch_.rows);
    return batch_.Slice(first, batch_.rows - first);
  }

 private:
  void Fetch() {
    taken_ = 0;
    batch_ = {};
    if (failure_) std::rethrow_exception(failure_);
    try {
      if (source_) batch_ = source_->Next().value_or(Batch());
    } catch (...) {
      // Going on would leave out the rows that the failure lost.
      failure_ = std::current_exception();
      throw;
    }
    // Lets go of the query's snapshot and memory.
    if (batch_.rows == 0) source_.reset();
  }

  std::shared_ptr<const void> owner_;
  std::unique_ptr<BatchSource> source_;
  Batch batch_;
  size_t taken_ = 0;
  std::exception_ptr failure_;
};

class BatchResultSet final : public ResultSet {
 public:
  BatchResultSet(Result result, std::shared_ptr<const void> owner)
      : result_(std::move(result)),
        rows_(std::make_unique<PendingRows>(std::move(owner), std::move(result_.rows))),
        texts_(result_.columns.size()) {
    for (const Field& field : result_.columns) {
      columns_.push_back({field.name, field.type.ToString()});
    }
  }

  const std::vector<ResultColumn>& columns() const override { return columns_; }
  std::optional<uint64_t> rows_affected() const override { return result_.rows_affected; }
  const std::vector<std::string>& notices() const override { return result_.notices; }

  bool Next() override { return rows_->NextRow(); }

  std::optional<bool> Boolean(size_t column) const override {
    if (IsNullAs(column, TypeOf(column).id == TypeId::kBoolean, "Boolean")) return std::nullopt;
    return At<int64_t>(column) != 0;
  }

  std::optional<int64_t> Integer(size_t column) const override {
    if (IsNullAs(column, TypeOf(column).is_integer(), "Integer")) return std::nullopt;
    return At<int64_t>(column);
  }

  std::optional<double> Double(size_t column) const override {
    const Type& type = TypeOf(column);
    if (IsNullAs(column, type.is_numeric(), "Double")) return std::nullopt;
    if (type.physical() == Physical::kDouble) return At<double>(column);
    return DecimalToFloating(
        type.physical() == Physical::kWide ? At<Int128>(column) : At<int64_t>(column), type.scale,
        TypeId::kDouble);
  }

  std::optional<Timestamp> Time(size_t column) const override {
    const TypeId type = TypeOf(column).id;
    if (IsNullAs(column, TypeOf(column).is_time(), "Time")) return std::nullopt;
    const Int128 nanos =
        type == TypeId::kDate ? Int128{At<int64_t>(column)} * kNanosPerDay : At<Int128>(column);
    if (nanos != static_cast<int64_t>(nanos)) {
      Fail(ErrorCode::kLimit, "Column '{}' is outside the years 1678 to 2261. Read it with Text",
           columns_[column].name);
    }
    return Timestamp(std::chrono::nanoseconds(static_cast<int64_t>(nanos)));
  }

  std::optional<std::string_view> Text(size_t column) override {
    const TypeId type = TypeOf(column).id;
    if (IsNullAs(column, true, "Text")) return std::nullopt;
    if (type == TypeId::kString || type == TypeId::kBinary) return At<std::string_view>(column);
    std::string& text = texts_[column];
    text.clear();
    AppendDisplayText(text, rows_->column(column), rows_->row());
    return text;
  }

  void ExportArrow(ArrowArrayStream& stream, ArrowTime unit, size_t batch_rows) override {
    ExportArrowStream(Take(), {unit}, batch_rows, stream);
  }

  Result Take() {
    return {result_.columns,
            result_.qualifiers,
            std::exchange(rows_, std::make_unique<PendingRows>(nullptr, nullptr)),
            result_.rows_affected,
            result_.notices,
            std::exchange(result_.pool, nullptr)};
  }

 private:
  const Type& TypeOf(size_t column) const {
    if (column >= columns_.size()) {
      Fail(ErrorCode::kInvalid, "There is no column {}: the result has {}, counted from 0", column,
           columns_.size());
    }
    return result_.columns[column].type;
  }

  // Throws unless there is a row, and the method called `reader` `suits` the column.
  bool IsNullAs(size_t column, bool suits, std::string_view reader) const {
    if (!rows_->on_row()) Fail(ErrorCode::kInvalid, "There is no row until Next returns true");
    if (!suits && result_.columns[column].type.id != TypeId::kVoid) {
      Fail(ErrorCode::kInvalid, "{} cannot read column '{}', which is {}. Cast it, or use Text",
           reader, columns_[column].name, columns_[column].type);
    }
    return rows_->column(column).IsNull(rows_->row());
  }

  template <typename T>
  T At(size_t column) const {
    return rows_->column(column).values<T>()[rows_->row()];
  }

  Result result_;
  std::unique_ptr<PendingRows> rows_;
  std::vector<ResultColumn> columns_;
  std::vector<std::string> texts_;  // By column.
};

}  // namespace

std::unique_ptr<ResultSet> MakeResultSet(Result result, std::shared_ptr<const void> owner) {
  return std::make_unique<BatchResultSet>(std::move(result), std::move(owner));
}

Result TakeResult(std::unique_ptr<ResultSet> result) {
  return dynamic_cast<BatchResultSet&>(*result).Take();
}

StatementDescription MakeDescription(StatementShape shape) {
  return {shape.parameters, MakeResultSet({.columns = std::move(shape.columns)}, nullptr)};
}

}  // namespace colonnade
