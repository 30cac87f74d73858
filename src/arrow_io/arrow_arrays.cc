#include "arrow_io/arrow_arrays.h"

#include <simdjson.h>

#include <algorithm>
#include <cstring>
#include <string>
#include <utility>

#include "arrow_io/arrow_owned.h"
#include "base/buffer.h"
#include "base/error.h"
#include "base/vectorise.h"
#include "sql/statements/write/row_feed.h"
#include "types/calendar.h"
#include "types/map.h"
#include "types/nested.h"
#include "types/text.h"

namespace colonnade {
namespace {

using OwnedArray = ArrowOwned<ArrowArray>;
using Buffers = std::vector<const void*>;

// The stretches of one column, which become one array.
using Parts = std::span<const Vector>;

// A NULL's slot may hold anything, such as another user's data, and so becomes zero.
template <typename To, typename From, typename Through = To>
void ConvertPart(const Vector& part, To* out) {
  Vectorised([out, in = part.values<From>(), nulls = part.nulls(), size = part.size()] {
    for (size_t row = 0; row < size; ++row) out[row] = static_cast<Through>(in[row]);
    for (size_t row = 0; row < size && nulls != nullptr; ++row) {
      out[row] = nulls[row] != 0 ? 0 : out[row];
    }
  });
}

// The buffers of one batch lie together, since large allocations fault in far faster.
class BufferArena {
 public:
  void Expect(size_t bytes) { block_bytes_ += bytes; }

  // Uninitialised, and kept by `owned`.
  template <typename T>
  T* Allocate(size_t count, OwnedArray& owned) {
    const size_t bytes = (count * sizeof(T) / kAlignment + 1) * kAlignment;
    if (bytes > free_.size()) AddBlock(std::max(bytes, std::exchange(block_bytes_, 0)));
    owned.memory.push_back(block_);
    std::byte* start = std::exchange(free_, free_.subspan(bytes)).data();
    return reinterpret_cast<T*>(start);
  }

  static constexpr size_t kAlignment = 64;

 private:
  void AddBlock(size_t bytes) {
    constexpr size_t kHugePage = size_t{2} << 20;
    const size_t alignment = bytes >= kHugePage ? kHugePage : kAlignment;
    size_t room = bytes + alignment;
    block_ = SharedBuffer<std::byte>(room);
    void* start = block_.get();
    std::align(alignment, bytes, start, room);
    free_ = {static_cast<std::byte*>(start), bytes};
  }

  size_t block_bytes_ = 0;  // Of the next block.
  std::shared_ptr<std::byte[]> block_;
  std::span<std::byte> free_;
};

// Short strings are the commonest, and a call to copy one costs more than the copying.
[[gnu::always_inline]] inline char* CopyText(std::string_view text, char* out) {
  const size_t size = text.size();
  const auto copy_both_ends = [&]<size_t kBytes> {
    std::memcpy(out, text.data(), kBytes);
    std::memcpy(out + size - kBytes, text.data() + size - kBytes, kBytes);
  };
  if (size > 16) {
    std::memcpy(out, text.data(), size);
  } else if (size >= 8) {
    copy_both_ends.operator()<8>();
  } else if (size >= 4) {
    copy_both_ends.operator()<4>();
  } else if (size > 0) {
    out[size / 2] = text[size / 2];
    copy_both_ends.operator()<1>();
  }
  return out + size;
}

// Each copy doubles what is written.
char* RepeatText(std::string_view text, size_t times, char* out) {
  const char* const end = out + text.size() * times;
  char* next = CopyText(text, out);
  while (next < end) next = std::copy_n(out, std::min(next - out, end - next), next);
  return next;
}

// Makes one array.
class ArrayExport {
 public:
  ArrayExport(Parts parts, ArrowForms forms, BufferArena& arena)
      : parts_(parts), type_(parts.front().type()), forms_(forms), arena_(arena) {
    for (const Vector& part : parts) {
      rows_ += part.size();
      if (is_string()) text_bytes_ += part.ByteSize() - part.size() * sizeof(std::string_view);
    }
  }

  // At least what its buffers take, unless it is nested.
  size_t BufferBytes() const {
    const TypeId id = type_.id;
    const bool is_narrow = id <= TypeId::kInt || id == TypeId::kFloat || id == TypeId::kDate ||
                           (is_string() && !forms_.large_strings);
    const size_t width = id == TypeId::kDecimal || id == TypeId::kIntervalYearMonth ||
                                 (is_string() && forms_.string_views)
                             ? 16
                         : id <= TypeId::kTinyInt ? 1
                         : is_narrow              ? 4
                                                  : 8;
    return rows_ * width + rows_ / 8 + text_bytes_ + 4 * BufferArena::kAlignment;
  }

  ArrowArray Finish() && {
    ArrowArray array{.length = static_cast<int64_t>(rows_)};
    Buffers buffers;
    if (type_.id == TypeId::kVoid) {
      array.null_count = array.length;
    } else {
      buffers = ValueBuffers();
      // A union has NULLs only in its alternatives.
      if (type_.id != TypeId::kUnion) {
        array.null_count = CountNulls();
        buffers.insert(buffers.begin(), array.null_count > 0 ? ValidRows() : nullptr);
      }
    }
    array.n_buffers = std::ssize(buffers);
    array.buffers = owned_->Keep(std::move(buffers)).data();
    return OwnedArray::Attach(array, std::move(owned_));
  }

 private:
  bool is_string() const { return type_.physical() == Physical::kBytes && !type_.is_nested(); }

  template <typename T>
  T* Allocate(size_t count) {
    return arena_.Allocate<T>(count, *owned_);
  }

  int64_t CountNulls() const {
    int64_t count = 0;
    for (const Vector& part : parts_) {
      if (part.nulls() != nullptr) count += std::count(part.nulls(), part.nulls() + part.size(), 1);
    }
    return count;
  }

  // `mark` takes a part, and sets a byte to 0 or 1 for each of its rows.
  template <typename Mark>
  const void* Bitmap(const Mark& mark) {
    std::vector<uint64_t> eights((rows_ + 7) / 8);
    auto* flags = reinterpret_cast<uint8_t*>(eights.data());
    for (const Vector& part : parts_) mark(part, std::exchange(flags, flags + part.size()));
    auto* bits = Allocate<uint8_t>(eights.size());
    // The product has the lowest bit of each byte in its highest byte.
    std::ranges::transform(eights, bits, [](uint64_t eight) {
      return static_cast<uint8_t>(eight * 0x0102'0408'1020'4080U >> 56);
    });
    return bits;
  }

  const void* ValidRows() {
    return Bitmap([](const Vector& part, uint8_t* flags) {
      const uint8_t* nulls = part.nulls();
      for (size_t row = 0, size = part.size(); row < size; ++row)
        flags[row] = nulls == nullptr || nulls[row] == 0;
    });
  }

  template <typename To, typename From, typename Through = To>
  const void* Converted() {
    To* const start = Allocate<To>(rows_);
    To* next = start;
    for (const Vector& part : parts_) {
      ConvertPart<To, From, Through>(part, std::exchange(next, next + part.size()));
    }
    return start;
  }

  template <int64_t kNanosPerTick>
  const void* Ticks() {
    auto* const start = Allocate<int64_t>(rows_);
    int64_t* out = start;
    for (const Vector& part : parts_) {
      const auto* times = part.values<Int128>();
      const uint8_t* nulls = part.nulls();
      for (size_t row = 0, size = part.size(); row < size; ++row) {
        const Int128 time = nulls != nullptr && nulls[row] != 0 ? 0 : times[row];
        const auto ticks = static_cast<int64_t>(FloorDivide(time, kNanosPerTick));
        if (Int128{ticks} * kNanosPerTick != time) RefuseTime(part, row);
        *out++ = ticks;
      }
    }
    return start;
  }

  [[noreturn]] void RefuseTime(const Vector& times, size_t row) const {
    std::string text;
    AppendDisplayText(text, times, row);
    Fail(ErrorCode::kLimit, "{} does not fit in 64 bits of {}. Use the other unit, or cast it",
         text, forms_.unit == ArrowTime::kNanoseconds ? "nanoseconds" : "microseconds");
  }

  template <typename Offset>
  Buffers StringBuffers() {
    auto* const offsets = Allocate<Offset>(rows_ + 1);
    char* const bytes = Allocate<char>(text_bytes_);
    WriteStrings(offsets, bytes);
    return {offsets, bytes};
  }

  // A view is a length, and then either a short string, or its start and its place in the bytes.
  Buffers ViewBuffers() {
    constexpr int32_t kMaxInline = 12;
    const auto offsets = std::make_unique_for_overwrite<int32_t[]>(rows_ + 1);
    // The bytes after a short string are read with it, and then masked.
    char* const bytes = Allocate<char>(text_bytes_ + sizeof(UInt128));
    WriteStrings(offsets.get(), bytes);
    std::fill_n(bytes + offsets[rows_], sizeof(UInt128), 0);
    auto* const views = Allocate<UInt128>(rows_);
    for (size_t row = 0; row < rows_; ++row) {
      const int32_t size = offsets[row + 1] - offsets[row];
      UInt128 start = 0;
      std::memcpy(&start, bytes + offsets[row], sizeof start);
      const UInt128 rest = size <= kMaxInline ? start & ((UInt128{1} << (8 * size)) - 1)
                                              : static_cast<uint32_t>(start) |
                                                    static_cast<UInt128>(offsets[row]) << 64;
      views[row] = static_cast<UInt128>(size) | rest << 32;
    }
    return {views, bytes, &owned_->Keep(int64_t{offsets[rows_]})};
  }

  template <typename Offset>
  void WriteStrings(Offset* offsets, char* bytes) const {
    if (!std::in_range<Offset>(text_bytes_)) Fail(ErrorCode::kLimit, "a value is over 2 GiB");
    Offset* offset = offsets;
    char* end = bytes;
    *offset++ = 0;
    for (const Vector& part : parts_) {
      const uint8_t* nulls = part.nulls();
      if (part.repeats()) {
        const std::string_view text = part.IsNull(0) ? "" : *part.values<std::string_view>();
        Fill(offset, part.size(),
             [start = offset[-1], size = static_cast<Offset>(text.size())](size_t i) {
               return start + size * static_cast<Offset>(i + 1);
             });
        offset += part.size();
        end = RepeatText(text, part.size(), end);
        continue;
      }
      size_t row = 0;
      for (const std::string_view text : std::span(part.values<std::string_view>(), part.size())) {
        if (nulls == nullptr || nulls[row++] == 0) end = CopyText(text, end);
        *offset++ = static_cast<Offset>(end - bytes);
      }
    }
    if (type_.is_text() && !AreUtf8<Offset>({bytes, end}, {offsets, rows_})) {
      Fail(ErrorCode::kInvalid, "a value is not UTF-8. Select it with CAST(... AS BINARY)");
    }
  }

  template <typename Offset>
  static bool AreUtf8(std::string_view bytes, std::span<const Offset> starts) {
    const char high_bits = Vectorised([bytes] {
      char all = 0;
      for (const char byte : bytes) all |= byte;
      return all;
    });
    const auto is_inside_character = [&](int64_t start) {
      return start < std::ssize(bytes) && (bytes[start] & 0xc0) == 0x80;
    };
    return (high_bits & 0x80) == 0 ||
           (simdjson::validate_utf8(bytes) && std::ranges::none_of(starts, is_inside_character));
  }

  void AddChildren(const Unnested& nested, OwnedArray& parent) const {
    for (const Vector& child : nested.children) {
      parent.children.push_back(ArrayExport({&child, 1}, forms_, arena_).Finish());
    }
  }

  ArrowArray MapEntries(const Unnested& map) const {
    auto owned = std::make_unique<OwnedArray>();
    AddChildren(map, *owned);
    if (owned->children[0].null_count > 0) {
      Fail(ErrorCode::kInvalid, "a map has a NULL key, which Arrow's cannot");
    }
    const ArrowArray entries{.length = owned->children[0].length,
                             .n_buffers = 1,
                             .buffers = owned->Keep(Buffers{nullptr}).data()};
    return OwnedArray::Attach(entries, std::move(owned));
  }

  Buffers NestedBuffers() {
    Unnested nested = Unnest(Vector::Concat(parts_));
    if (type_.id == TypeId::kMap) {
      owned_->children.push_back(MapEntries(nested));
    } else {
      AddChildren(nested, *owned_);
    }
    if (type_.id == TypeId::kStruct) return {};
    if (type_.id == TypeId::kUnion) return {owned_->Keep(std::move(nested.tags)).data()};
    if (nested.offsets.back() > INT32_MAX) Fail(ErrorCode::kLimit, "a batch has too many elements");
    return {owned_->Keep(std::move(nested.offsets)).data()};
  }

  // Those that follow the bitmap of NULLs.
  Buffers ValueBuffers() {
    if (type_.is_nested()) return NestedBuffers();
    if (is_string() && forms_.string_views) return ViewBuffers();
    if (is_string())
      return forms_.large_strings ? StringBuffers<int64_t>() : StringBuffers<int32_t>();
    switch (type_.id) {
      case TypeId::kBoolean:
        return {Bitmap([](const Vector& part, uint8_t* flags) {
          ConvertPart<uint8_t, int64_t>(part, flags);
        })};
      case TypeId::kTinyInt:
        return {Converted<int8_t, int64_t>()};
      case TypeId::kSmallInt:
        return {Converted<int16_t, int64_t>()};
      case TypeId::kInt:
      case TypeId::kDate:
        return {Converted<int32_t, int64_t>()};
      case TypeId::kBigInt:
        return {Converted<int64_t, int64_t>()};
      case TypeId::kFloat:
        return {Converted<float, double>()};
      case TypeId::kDouble:
        return {Converted<double, double>()};
      // The months are the lowest 32 of 128 bits, and the rest are zero.
      case TypeId::kIntervalYearMonth:
        return {Converted<Int128, int64_t, uint32_t>()};
      case TypeId::kDecimal:
        return {type_.physical() == Physical::kWide ? Converted<Int128, Int128>()
                                                    : Converted<Int128, int64_t>()};
      default:
        return {forms_.unit == ArrowTime::kNanoseconds ? Ticks<1>() : Ticks<1000>()};
    }
  }

  const Parts parts_;
  const Type& type_;
  size_t rows_ = 0;
  size_t text_bytes_ = 0;
  const ArrowForms forms_;
  BufferArena& arena_;
  std::unique_ptr<OwnedArray> owned_ = std::make_unique<OwnedArray>();
};

}  // namespace

ArrowArray ExportArrowBatch(const std::vector<Field>& columns, std::span<const Batch> parts,
                            ArrowForms forms) {
  std::vector<std::vector<Vector>> by_column(columns.size());
  BufferArena arena;
  std::vector<ArrayExport> exports;
  for (size_t i = 0; i < columns.size(); ++i) {
    for (const Batch& part : parts) by_column[i].push_back(part.columns[i]);
    arena.Expect(exports.emplace_back(by_column[i], forms, arena).BufferBytes());
  }
  auto table = std::make_unique<OwnedArray>();
  for (size_t i = 0; i < columns.size(); ++i) {
    table->children.push_back(
        InColumn(columns[i].name, [&] { return std::move(exports[i]).Finish(); }));
  }
  ArrowArray array{.n_buffers = 1, .buffers = table->Keep(Buffers{nullptr}).data()};
  for (const Batch& part : parts) array.length += static_cast<int64_t>(part.rows);
  return OwnedArray::Attach(array, std::move(table));
}

}  // namespace colonnade
