#include "tablespace/format/run_writer.h"

#include <utility>

#include "base/checksum.h"

namespace colonnade::tablespace {
namespace {

// Of SegmentWriter::bytes(), which is a few times what is stored unless the values are long.
constexpr size_t kSegmentBytes = size_t{512} << 10;
// A column takes space for whole batches, so only values this long end a segment within a batch,
// and then at a multiple of kShortStepRows.
constexpr size_t kLongValueBytes = 256;
constexpr size_t kShortStepRows = 256;

// Appends `value`, or else the nearest that the column's type has. Returns whether it was exact.
bool AppendNearest(VectorBuilder& column, const Datum& value) {
  const Physical physical = column.storage().type().physical();
  const bool is_integer = value.kind() == StorageClass::kInteger;
  if (physical == Physical::kInt && is_integer) {
    column.Append(value.integer());
    return true;
  }
  if (physical == Physical::kDouble && value.is_number()) {
    column.Append(is_integer ? static_cast<double>(value.integer()) : value.real());
    return !is_integer;
  }
  if (physical != Physical::kBytes || value.is_null()) {
    column.AppendNull();
  } else if (value.has_bytes()) {
    column.Append(value.bytes());
    return value.is_text();
  } else {
    std::string text;
    AppendNumber(text, value);
    column.Append<std::string_view>(text);
  }
  return value.is_null();
}

}  // namespace

PartitionOutput::PartitionOutput(std::filesystem::path path) : path_(std::move(path)), out_(path_) {
  if (!out_) FailWithErrno("create", path_);
}

PartitionOutput::~PartitionOutput() {
  std::error_code ignored;
  if (!finished_) std::filesystem::remove(path_, ignored);
}

void PartitionOutput::Write(std::string_view bytes) {
  if (!out_.write(bytes.data(), std::ssize(bytes))) FailWithErrno("write", path_);
  checksum_.Add(bytes);
  size_ += bytes.size();
}

uint64_t PartitionOutput::AddSegment(std::string_view segment) {
  Write(std::string(-size_ % segment_format::kAlignment, '\0'));
  Write(segment);
  return size_ - segment.size();
}

StoredRun PartitionOutput::Reread(const RunLayout& layout) {
  if (!out_.flush()) FailWithErrno("write", path_);
  return {std::make_shared<const PartitionBytes>(path_), layout};
}

void PartitionOutput::Finish(const Directory& directory) {
  std::string end = EncodeDirectory(directory);
  AppendRaw(end, Trailer{.directory_offset = size_,
                         .directory_checksum = Checksum(end),
                         .body_checksum = checksum_.value()});
  Write(end);
  out_.close();
  if (!out_) FailWithErrno("write", path_);
  SyncFile(path_);
  finished_ = true;
}

RunWriter::RunWriter(PartitionOutput& output, std::vector<Type> value_types, Shape shape)
    : output_(output), shape_(shape), types_(std::move(value_types)) {
  const size_t width = types_.size();
  layout_.mixed.resize(width);
  if (shape != Shape::kValues) types_.emplace_back(TypeId::kBigInt);
  if (shape == Shape::kWithMisfits) types_.insert(types_.end(), width, TypeId::kBinary);
  for (const Type& type : types_) pending_.emplace_back(type);
}

void RunWriter::Append(const Batch& rows) {
  for (size_t at = 0; at < rows.rows;) {
    if (!segment_) segment_.emplace(types_);
    const size_t step = segment_->rows() < kBatchRows ? kShortStepRows : kBatchRows;
    const size_t count = std::min(rows.rows - at, step - segment_->rows() % step);
    segment_->Append(rows.Slice(at, count));
    at += count;
    const size_t held = segment_->rows();
    const size_t bytes = segment_->bytes();
    const bool may_end = held % kBatchRows == 0 || bytes > held * types_.size() * kLongValueBytes;
    if (held == kBlockRows || (bytes >= kSegmentBytes && may_end)) CloseSegment();
  }
}

void RunWriter::AppendRow(std::span<const Datum> values, int64_t number) {
  pending_[values.size()].Append(number);
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i].has_bytes()) pending_bytes_ += values[i].bytes().size();
    const bool fits = AppendNearest(pending_[i], values[i]);
    if (shape_ != Shape::kWithMisfits) continue;
    VectorBuilder& misfits = pending_[values.size() + 1 + i];
    if (fits) {
      misfits.AppendNull();
    } else {
      std::string encoded;
      AppendDatum(encoded, values[i]);
      misfits.Append<std::string_view>(encoded);
      layout_.mixed[i] = 1;
    }
  }
  if (pending_.front().size() == kBatchRows || pending_bytes_ >= kSegmentBytes) AppendPending();
}

void RunWriter::AppendPending() {
  Batch rows{.rows = pending_.front().size()};
  for (VectorBuilder& column : pending_) rows.columns.push_back(column.Finish());
  pending_bytes_ = 0;
  Append(rows);
}

void RunWriter::CloseSegment() {
  const size_t rows = segment_->rows();
  const std::string bytes = std::move(*segment_).Finish();
  segment_.reset();
  layout_.segments.push_back({output_.AddSegment(bytes), bytes.size(), rows});
}

RunLayout RunWriter::Finish() && {
  AppendPending();
  if (segment_) CloseSegment();
  return std::move(layout_);
}

}  // namespace colonnade::tablespace
