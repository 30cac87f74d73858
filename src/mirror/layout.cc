#include "mirror/layout.h"

#include <algorithm>

namespace colonnade {
namespace {

// A batch ends early when its cells are large.
constexpr size_t kMaxBatchBytes = size_t{4} << 20;
// Rows are turned into columns, which is quick only while those fit the CPU's cache.
constexpr size_t kMaxBatchCells = size_t{1} << 17;
constexpr size_t kMinBatchRows = 256;

}  // namespace

MirrorLayout::MirrorLayout(std::vector<Type> types, std::vector<ColumnMapping> mappings,
                           TimeUnit unit)
    : mappings_(std::move(mappings)), unit_(unit), stored_types_(std::move(types)) {
  for (size_t i = 0; i < mappings_.size(); ++i) {
    if (!mappings_[i].cell.family.empty()) cells_.push_back(mappings_[i].cell);
    if (mappings_[i].kind == ColumnMapping::Kind::kKey) sql_key_column_ = i;
  }
  key_column_ = sql_key_column_;
  if (stored_types_[sql_key_column_].id != TypeId::kString) {
    key_column_ = stored_types_.size();
    stored_types_.emplace_back(TypeId::kString);
  }
  stored_types_.emplace_back(TypeId::kBigInt);
}

std::optional<size_t> MirrorLayout::raw_key_column() const {
  return key_column_ == sql_key_column_ ? std::optional(key_column_) : std::nullopt;
}

std::optional<Batch> MirrorLayout::ReadBatch(NewestCursor& cursor) const {
  const size_t most_rows =
      std::clamp(kMaxBatchCells / (cells_.size() + 1), kMinBatchRows, kBatchRows);
  const auto heap = std::make_shared<StringHeap>();
  // The cells, then the key.
  std::vector<Vector> texts;
  std::vector<std::string_view*> slots;
  for (size_t i = 0; i <= cells_.size(); ++i) {
    texts.emplace_back(TypeId::kString, most_rows).Keep(heap);
    slots.push_back(texts.back().mutable_values<std::string_view>());
  }
  std::vector<uint8_t*> nulls(slots.size());
  Vector stamps(TypeId::kBigInt, most_rows);
  Vector expiries(TypeId::kBigInt, most_rows);
  size_t rows = 0;
  for (; rows < most_rows && heap->bytes() < kMaxBatchBytes; ++rows) {
    const NewestCursor::Row* row = cursor.Next();
    if (row == nullptr) break;
    size_t bytes = row->key.size();
    for (const std::string_view value : row->values) bytes += value.size();
    char* out = heap->Allocate(bytes);
    for (size_t i = 0; i < slots.size(); ++i) {
      const std::string_view value = i < cells_.size() ? row->values[i] : row->key;
      if (value.data() == nullptr) {
        if (nulls[i] == nullptr) nulls[i] = texts[i].mutable_nulls();
        nulls[i][rows] = 1;
      }
      slots[i][rows] = {out, value.size()};
      out = std::ranges::copy(value, out).out;
    }
    stamps.mutable_values<int64_t>()[rows] = row->timestamp;
    expiries.mutable_values<int64_t>()[rows] = row->expires_at;
    expiries.mutable_nulls()[rows] = row->expires_at == NewestCursor::kNever ? 1 : 0;
  }
  if (rows == 0) return std::nullopt;

  const Vector keys = texts.back().Slice(0, rows);
  Batch batch{.rows = rows};
  for (size_t i = 0, cell = 0; i < mappings_.size(); ++i) {
    const ColumnMapping::Kind kind = mappings_[i].kind;
    if (kind == ColumnMapping::Kind::kTimestamp) {
      batch.columns.push_back(DecodeTimestamps(stamps.Slice(0, rows), unit_, stored_types_[i]));
    } else {
      const Vector text = kind == ColumnMapping::Kind::kKey ? keys : texts[cell++].Slice(0, rows);
      batch.columns.push_back(DecodeCells(text, stored_types_[i], mappings_[i]));
    }
  }
  if (!raw_key_column()) batch.columns.push_back(keys);
  batch.columns.push_back(expiries.Slice(0, rows));
  return batch;
}

TableData MirrorLayout::DataOf(std::vector<TablePart> parts) const {
  const std::span<const Type> types = stored_types().first(mappings_.size());
  TableData data{.types = {types.begin(), types.end()}, .parts = std::move(parts)};
  if (raw_key_column() ||
      (types[sql_key_column_].is_integer() && !mappings_[sql_key_column_].binary)) {
    data.key_order = {static_cast<uint32_t>(key_column_), static_cast<uint32_t>(sql_key_column_)};
  }
  return data;
}

}  // namespace colonnade
