#include "scan/batch_reader.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace colonnade {

void BatchReader::MoveTo(size_t batch, const Selection& selection) {
  batch_ = batch;
  batch_rows_ = std::min(kBatchRows, part_.rows() - batch * kBatchRows);
  ++batch_stamp_;
  Select(selection);
}

void BatchReader::Select(const Selection& selection) {
  selection_ = selection;
  selected_ = selection.Count();
  ++selection_stamp_;
}

void BatchReader::Keep(const uint8_t* flags) {
  size_t kept = 0;
  for (const uint32_t row : rows()) {
    rows_.data()[kept] = row;
    kept += *flags++ != 0 ? 1 : 0;
  }
  if (kept == selected_) return;
  selection_ = {};
  for (const uint32_t row : std::span(rows_.data(), kept)) selection_.Add(row);
  selected_ = kept;
  rows_stamp_ = ++selection_stamp_;
}

std::span<const uint32_t> BatchReader::rows() {
  if (std::exchange(rows_stamp_, selection_stamp_) != selection_stamp_) selection_.ListRows(rows_);
  return {rows_.data(), selected_};
}

BatchReader::CachedCodes& BatchReader::CacheOf(ColumnId column) {
  if (!codes_[column]) codes_[column] = std::make_unique_for_overwrite<CachedCodes>();
  return *codes_[column];
}

const uint32_t* BatchReader::Codes(ColumnId column) {
  const Column* stored = part_.stored(column);
  if (all_selected() || stored == nullptr) return whole_.Codes(column);
  CachedCodes& cache = CacheOf(column);
  uint32_t* out = cache.selected.data();
  if (std::exchange(cache.selection_stamp, selection_stamp_) == selection_stamp_) return out;
  if (sparse()) {
    stored->PickCodes(batch_, rows(), out);
  } else {
    selection_.Compress(whole_.Codes(column), out);
  }
  return out;
}

Vector BatchReader::Plain(ColumnId column, const Type& type) {
  if (all_selected()) return whole_.Plain(column, type);
  const Column* stored = part_.stored(column);
  return stored ? stored->ReadPlain(batch_, rows(), type) : whole_.Plain(column, type).Take(rows());
}

const uint32_t* BatchReader::JointCodes(const CodeSpace& space, std::vector<uint32_t>& buffer) {
  if (space.digits().size() < 2 || all_selected() || sparse()) {
    return PartRows::JointCodes(space, buffer);
  }
  // Combining costs less than compressing, so the columns are combined first.
  buffer.resize(std::max(buffer.size(), CodeBuffer::kSize));
  selection_.Compress(whole_.JointCodes(space, whole_joint_), buffer.data());
  return buffer.data();
}

const uint32_t* BatchReader::WholeBatch::Codes(ColumnId column) {
  static constexpr std::array<uint32_t, kBatchRows> kOnlyCode{};
  const Column* stored = reader_.part_.stored(column);
  if (stored == nullptr) return kOnlyCode.data();
  CachedCodes& cache = reader_.CacheOf(column);
  if (std::exchange(cache.batch_stamp, reader_.batch_stamp_) != reader_.batch_stamp_) {
    stored->ReadCodes(reader_.batch_, cache.whole.data());
  }
  return cache.whole.data();
}

Vector BatchReader::WholeBatch::Plain(ColumnId column, const Type& type) {
  if (const Column* stored = reader_.part_.stored(column)) {
    return stored->ReadPlain(reader_.batch_, std::nullopt, type);
  }
  Vector ids(type, size());
  std::iota(ids.mutable_values<int64_t>(), ids.mutable_values<int64_t>() + size(),
            reader_.part_.part().first_row_id + static_cast<int64_t>(reader_.batch_ * kBatchRows));
  return ids;
}

}  // namespace colonnade
