#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/buffer.h"
#include "types/type.h"

namespace colonnade {

// The most rows that a scan works on at once, and that a BatchSource yields.
inline constexpr size_t kBatchRows = 2048;

// One physical value, or NULL.
using Value = std::variant<std::monostate, int64_t, double, Int128, std::string>;

// Owns string bytes. What it hands out never moves.
class StringHeap {
 public:
  char* Allocate(size_t size) {
    if (size >= free_.size()) [[unlikely]]
      AddChunk(size);
    char* start = free_.data();
    free_ = free_.subspan(size);
    return start;
  }
  std::string_view Add(std::string_view bytes) {
    char* copy = Allocate(bytes.size());
    std::char_traits<char>::copy(copy, bytes.data(), bytes.size());
    return {copy, bytes.size()};
  }
  // Keeps alive bytes that were not worth copying.
  void Keep(const std::shared_ptr<const void>& owner) {
    if (owners_.empty() || owners_.back() != owner) owners_.push_back(owner);
  }
  size_t bytes() const { return bytes_; }

 private:
  void AddChunk(size_t size);

  std::vector<Buffer<char>> chunks_;
  std::vector<std::shared_ptr<const void>> owners_;
  std::span<char> free_;
  size_t bytes_ = 0;
};

// A column of values of one type, of any length. Copies share their memory, so a vector is
// written only by the code that made it, before it is handed on.
//
// A NULL's slot holds a harmless value (any number, or a readable view), so that loops need not
// branch on it.
class Vector {
 public:
  Vector() = default;
  // The values are uninitialised and none is NULL.
  Vector(Type type, size_t size);
  static Vector Repeat(const Type& type, const Value& value, size_t size);
  // Shares string bytes with `parts`, of which there is at least one.
  static Vector Concat(std::span<const Vector> parts);

  const Type& type() const { return type_; }
  size_t size() const { return size_; }
  // Whether all rows are known to be alike, as those of Repeat are. Work on one then does for all.
  bool repeats() const { return repeats_; }

  // T is the C++ type of type().physical().
  template <typename T>
  const T* values() const {
    return reinterpret_cast<const T*>(values_.get());
  }
  template <typename T>
  T* mutable_values() {
    if (repeats_) [[unlikely]]
      StopRepeating();
    return reinterpret_cast<T*>(values_.get());
  }

  // A byte a row, 1 for NULL and else 0. May be nullptr, which means that none is NULL.
  const uint8_t* nulls() const { return nulls_.get(); }
  // Starts as all 0.
  uint8_t* mutable_nulls();
  bool IsNull(size_t row) const { return nulls_ && nulls_[row] != 0; }
  // Makes NULL each row that is NULL in `other`, which is as long.
  void AddNulls(const Vector& other);

  // Holds bytes that this vector's strings point to.
  StringHeap& heap();
  // Keeps alive memory that this vector's strings point to.
  void Keep(std::shared_ptr<const void> owner);
  void KeepStringsOf(const Vector& other);
  // Says that all its strings lie in memory that is held anyway, such as a segment's. Whoever wants
  // a few of them may then keep the lender, where a copy would otherwise be the thriftier.
  void BorrowFrom(std::shared_ptr<const void> lender) { lender_ = std::move(lender); }
  // nullptr if there is none, or if other strings have been added.
  std::shared_ptr<const void> lender() const {
    return heap_ || !owners_.empty() ? nullptr : lender_;
  }
  // The same values, for a caller who has counted on holding all their bytes.
  Vector AsLender() const;

  // The memory that the values and their strings take.
  size_t ByteSize() const;
  Value Get(size_t row) const;
  // These three share string bytes with this vector.
  Vector Take(std::span<const uint32_t> rows) const;
  Vector Slice(size_t begin, size_t count) const;
  // The same values, read as `type`, which has the same physical form.
  Vector As(Type type) const;

 private:
  // Take shares the memory of such a vector, where its caller expects a new one.
  void StopRepeating();

  Type type_;
  bool repeats_ = false;
  size_t size_ = 0;
  std::shared_ptr<std::byte[]> values_;
  std::shared_ptr<uint8_t[]> nulls_;
  std::shared_ptr<StringHeap> heap_;
  std::shared_ptr<const void> lender_;
  std::vector<std::shared_ptr<const void>> owners_;
};

// Collects values one at a time, and copies their strings.
class VectorBuilder {
 public:
  explicit VectorBuilder(Type type) : vector_(std::move(type), 0) {}

  size_t size() const { return size_; }
  // Its first size() values are those appended. Valid until the next append.
  const Vector& storage() const { return vector_; }

  template <typename T>
  void Append(T value) {
    if constexpr (std::is_same_v<T, std::string_view>) value = vector_.heap().Add(value);
    Place(value);
  }
  // Copies no bytes.
  void AppendBorrowed(std::string_view value, const std::shared_ptr<const void>& lender) {
    vector_.heap().Keep(lender);
    Place(value);
  }
  void AppendNull();
  void AppendValue(const Value& value);
  void AppendRow(const Vector& from, size_t row);
  void AppendAll(const Vector& from);

  // Leaves the builder empty.
  Vector Finish();

 private:
  template <typename T>
  void Place(T value) {
    if (size_ == vector_.size()) Grow();
    vector_.mutable_values<T>()[size_++] = value;
  }
  void Grow();

  Vector vector_;  // Its size is the capacity.
  size_t size_ = 0;
};

// Rows, as equally long columns. There may be rows without columns.
struct Batch {
  // Requires at least one part.
  static Batch Concat(std::span<const Batch> parts);
  size_t ByteSize() const;
  Batch Take(std::span<const uint32_t> picked) const;
  Batch Slice(size_t begin, size_t count) const;

  std::vector<Vector> columns;
  size_t rows = 0;
};

// A stream of rows, for one thread at a time.
class BatchSource {
 public:
  virtual ~BatchSource() = default;

  // Returns 1 to kBatchRows rows, which outlive the source, or nothing at the end.
  virtual std::optional<Batch> Next() = 0;
};

// Streams a batch of any length.
std::unique_ptr<BatchSource> StreamOf(Batch batch);

}  // namespace colonnade
