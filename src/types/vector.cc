#include "types/vector.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/vectorise.h"

namespace colonnade {
namespace {

size_t WidthOf(const Type& type) {
  return WithPhysical(type.physical(), [](auto value) { return sizeof(value); });
}

// Returns the physical value inside a Value that is not NULL.
template <typename T>
T Unwrap(const Value& value) {
  if constexpr (std::is_same_v<T, std::string_view>) {
    return std::get<std::string>(value);
  } else {
    return std::get<T>(value);
  }
}

class SlicingSource final : public BatchSource {
 public:
  explicit SlicingSource(Batch batch) : batch_(std::move(batch)) {}

  std::optional<Batch> Next() override {
    const size_t count = std::min(kBatchRows, batch_.rows - next_);
    if (count == 0) return std::nullopt;
    return batch_.Slice(std::exchange(next_, next_ + count), count);
  }

 private:
  Batch batch_;
  size_t next_ = 0;
};

}  // namespace

void StringHeap::AddChunk(size_t size) {
  const size_t chunk = std::max(size + 1, std::clamp<size_t>(bytes_, 256, size_t{1} << 20));
  free_ = {chunks_.emplace_back(chunk).data(), chunk};
  bytes_ += chunk;
}

Vector::Vector(Type type, size_t size) : type_(std::move(type)), size_(size) {
  // The widest loads and stores take twice as long across two cache lines.
  constexpr size_t kLineBytes = 64;
  const size_t byte_count = size * WidthOf(type_);
  auto room = SharedBuffer<std::byte>(byte_count + kLineBytes);
  std::byte* bytes = room.get() + (0 - reinterpret_cast<uintptr_t>(room.get())) % kLineBytes;
  values_ = {std::move(room), bytes};
}

Vector Vector::Repeat(const Type& type, const Value& value, size_t size) {
  Vector result(type, size);
  const bool is_null = std::holds_alternative<std::monostate>(value);
  if (is_null) std::fill_n(result.mutable_nulls(), size, 1);
  WithPhysical(type.physical(), [&]<typename T>(T filler) {
    if (!is_null) filler = Unwrap<T>(value);
    if constexpr (std::is_same_v<T, std::string_view>) {
      auto bytes = std::make_shared<const std::string>(filler);
      filler = *bytes;
      result.Keep(std::move(bytes));
    }
    T* out = result.mutable_values<T>();
    Vectorised([=] { std::fill_n(out, size, filler); });
  });
  result.repeats_ = size > 0;
  return result;
}

void Vector::StopRepeating() {
  repeats_ = false;
  Vector own = Take(std::vector<uint32_t>(size_));
  // The caller may still be reading them.
  own.Keep(values_);
  own.Keep(nulls_);
  *this = std::move(own);
}

Vector Vector::Concat(std::span<const Vector> parts) {
  if (parts.size() == 1) return parts.front();
  size_t size = 0;
  for (const Vector& part : parts) size += part.size_;
  Vector result(parts.front().type_, size);
  const size_t width = WidthOf(result.type_);
  size_t at = 0;
  for (const Vector& part : parts) {
    std::copy_n(part.values_.get(), part.size_ * width, result.values_.get() + at * width);
    if (part.nulls_) std::copy_n(part.nulls(), part.size_, result.mutable_nulls() + at);
    result.KeepStringsOf(part);
    at += part.size_;
  }
  return result;
}

uint8_t* Vector::mutable_nulls() {
  if (repeats_) StopRepeating();
  if (!nulls_) {
    nulls_ = SharedBuffer<uint8_t>(size_ + 1);
    std::memset(nulls_.get(), 0, size_);
  }
  return nulls_.get();
}

void Vector::AddNulls(const Vector& other) {
  if (!other.nulls_) return;
  if (repeats_) StopRepeating();
  // A fresh array, because the present one may be shared with another vector.
  auto merged = SharedBuffer<uint8_t>(size_ + 1);
  Vectorised([out = merged.get(), theirs = other.nulls(), ours = nulls_ ? nulls() : other.nulls(),
              size = size_] {
    for (size_t i = 0; i < size; ++i) out[i] = ours[i] | theirs[i];
  });
  nulls_ = std::move(merged);
}

StringHeap& Vector::heap() {
  if (!heap_) heap_ = std::make_shared<StringHeap>();
  return *heap_;
}

void Vector::Keep(std::shared_ptr<const void> owner) { owners_.push_back(std::move(owner)); }

void Vector::KeepStringsOf(const Vector& other) {
  if (other.heap_) Keep(other.heap_);
  if (other.lender_) Keep(other.lender_);
  owners_.insert(owners_.end(), other.owners_.begin(), other.owners_.end());
}

Vector Vector::AsLender() const {
  Vector result = *this;
  result.heap_ = nullptr;
  result.owners_.clear();
  result.BorrowFrom(std::make_shared<const Vector>(*this));
  return result;
}

size_t Vector::ByteSize() const {
  size_t bytes = size_ * WidthOf(type_);
  if (type_.physical() != Physical::kBytes) return bytes;
  if (repeats_) return bytes + size_ * values<std::string_view>()->size();
  for (const auto& value : std::span(values<std::string_view>(), size_)) bytes += value.size();
  return bytes;
}

Value Vector::Get(size_t row) const {
  if (IsNull(row)) return {};
  return WithPhysical(type_.physical(), [&]<typename T>(T) -> Value {
    if constexpr (std::is_same_v<T, std::string_view>) {
      return std::string(values<T>()[row]);
    } else {
      return values<T>()[row];
    }
  });
}

Vector Vector::Take(std::span<const uint32_t> rows) const {
  if (repeats_ && rows.size() <= size_) return Slice(0, rows.size());
  Vector result(type_, rows.size());
  const auto gather = [rows]<typename T>(const T* __restrict from, T* __restrict to) {
    for (size_t i = 0; i < rows.size(); ++i) to[i] = from[rows[i]];
  };
  WithPhysical(type_.physical(),
               [&]<typename T>(T) { gather(values<T>(), result.mutable_values<T>()); });
  if (nulls_) gather(nulls(), result.mutable_nulls());
  lender() ? result.BorrowFrom(lender_) : result.KeepStringsOf(*this);
  result.repeats_ = repeats_;
  return result;
}

Vector Vector::Slice(size_t begin, size_t count) const {
  Vector result = *this;
  result.size_ = count;
  result.repeats_ = repeats_ && count > 0;
  result.values_ = {values_, values_.get() + begin * WidthOf(type_)};
  if (nulls_) result.nulls_ = {nulls_, nulls_.get() + begin};
  return result;
}

Vector Vector::As(Type type) const {
  Vector result = *this;
  result.type_ = std::move(type);
  return result;
}

void VectorBuilder::Grow() {
  Vector larger(vector_.type(), std::max<size_t>(16, vector_.size() * 2));
  std::copy_n(vector_.values<std::byte>(), size_ * WidthOf(vector_.type()),
              larger.mutable_values<std::byte>());
  if (vector_.nulls() != nullptr) std::copy_n(vector_.nulls(), size_, larger.mutable_nulls());
  larger.KeepStringsOf(vector_);
  vector_ = std::move(larger);
}

void VectorBuilder::AppendNull() {
  WithPhysical(vector_.type().physical(), [&](auto zero) { Append(zero); });
  vector_.mutable_nulls()[size_ - 1] = 1;
}

void VectorBuilder::AppendValue(const Value& value) {
  if (std::holds_alternative<std::monostate>(value)) {
    AppendNull();
  } else {
    WithPhysical(vector_.type().physical(), [&]<typename T>(T) { Append(Unwrap<T>(value)); });
  }
}

void VectorBuilder::AppendRow(const Vector& from, size_t row) {
  if (from.IsNull(row)) {
    AppendNull();
  } else {
    WithPhysical(from.type().physical(), [&]<typename T>(T) { Append(from.values<T>()[row]); });
  }
}

void VectorBuilder::AppendAll(const Vector& from) {
  const size_t start = size_;
  WithPhysical(from.type().physical(), [&]<typename T>(T) {
    if constexpr (std::is_same_v<T, std::string_view>) {
      for (const T& value : std::span(from.values<T>(), from.size())) Append(value);
    } else {
      while (vector_.size() < start + from.size()) Grow();
      std::copy_n(from.values<T>(), from.size(), vector_.mutable_values<T>() + start);
      size_ += from.size();
    }
  });
  if (from.nulls() != nullptr) {
    std::copy_n(from.nulls(), from.size(), vector_.mutable_nulls() + start);
  }
}

Vector VectorBuilder::Finish() {
  return std::exchange(vector_, Vector(vector_.type(), 0)).Slice(0, std::exchange(size_, 0));
}

Batch Batch::Concat(std::span<const Batch> parts) {
  Batch result;
  for (const Batch& part : parts) result.rows += part.rows;
  std::vector<Vector> pieces(parts.size());
  for (size_t column = 0; column < parts.front().columns.size(); ++column) {
    for (size_t i = 0; i < parts.size(); ++i) pieces[i] = parts[i].columns[column];
    result.columns.push_back(Vector::Concat(pieces));
  }
  return result;
}

size_t Batch::ByteSize() const {
  size_t bytes = 0;
  for (const Vector& column : columns) bytes += column.ByteSize();
  return bytes;
}

Batch Batch::Take(std::span<const uint32_t> picked) const {
  Batch result{.rows = picked.size()};
  for (const Vector& column : columns) result.columns.push_back(column.Take(picked));
  return result;
}

Batch Batch::Slice(size_t begin, size_t count) const {
  Batch result{.rows = count};
  for (const Vector& column : columns) result.columns.push_back(column.Slice(begin, count));
  return result;
}

std::unique_ptr<BatchSource> StreamOf(Batch batch) {
  return std::make_unique<SlicingSource>(std::move(batch));
}

}  // namespace colonnade
