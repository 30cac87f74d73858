#include "arrow_io/arrow_arrays.h"

#include <fmt/ranges.h>
#include <simdjson.h>

#include <algorithm>
#include <cstring>
#include <ranges>
#include <string>
#include <utility>

#include "base/error.h"
#include "base/huge_pages.h"
#include "base/vectorise.h"
#include "sql/statements/write/row_feed.h"
#include "types/calendar.h"
#include "types/nested.h"
#include "types/text.h"

namespace colonnade {
namespace {

// What an ArrowSchema or an ArrowArray points to. A consumer may take a child for its own, and
// then marks the one here as released.
template <typename Node>
struct Owned {
  Owned() = default;
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    for (Node& child : children) {
      if (child.release != nullptr) child.release(&child);
    }
  }

  static Node Attach(Node node, std::unique_ptr<Owned> owned) {
    for (Node& child : owned->children) owned->child_pointers.push_back(&child);
    node.n_children = static_cast<int64_t>(owned->children.size());
    node.children = owned->child_pointers.data();
    node.private_data = owned.release();
    node.release = [](Node* released) {
      delete static_cast<Owned*>(released->private_data);
      released->release = nullptr;
    };
    return node;
  }

  template <typename T>
  T& Keep(T value) {
    auto held = std::make_shared<T>(std::move(value));
    memory.push_back(held);
    return *held;
  }

  std::vector<Node> children;
  std::vector<Node*> child_pointers;
  std::vector<std::shared_ptr<const void>> memory;
};

using OwnedSchema = Owned<ArrowSchema>;
using OwnedArray = Owned<ArrowArray>;
using Buffers = std::vector<const void*>;

std::string FormatOf(const Type& type, ArrowTime unit) {
  switch (type.id) {
    case TypeId::kVoid:
      return "n";
    case TypeId::kBoolean:
      return "b";
    case TypeId::kTinyInt:
      return "c";
    case TypeId::kSmallInt:
      return "s";
    case TypeId::kInt:
      return "i";
    case TypeId::kBigInt:
      return "l";
    case TypeId::kFloat:
      return "f";
    case TypeId::kDouble:
      return "g";
    case TypeId::kDecimal:
      return fmt::format("d:{},{}", type.precision, type.scale);
    // With 64-bit offsets, since a batch of large cells can pass 2 GB.
    case TypeId::kString:
    case TypeId::kVarchar:
    case TypeId::kChar:
      return "U";
    case TypeId::kBinary:
      return "Z";
    case TypeId::kDate:
      return "tdD";
    case TypeId::kTimestamp:
      return unit == ArrowTime::kNanoseconds ? "tsn:" : "tsu:";
    case TypeId::kTimestampLocal:
      return unit == ArrowTime::kNanoseconds ? "tsn:UTC" : "tsu:UTC";
    case TypeId::kIntervalDayTime:
      return unit == ArrowTime::kNanoseconds ? "tDn" : "tDu";
    // With days and nanoseconds too, since few readers know the interval of months alone.
    case TypeId::kIntervalYearMonth:
      return "tin";
    case TypeId::kArray:
      return "+l";
    case TypeId::kMap:
      return "+m";
    case TypeId::kStruct:
      return "+s";
    case TypeId::kUnion:
      break;
  }
  return fmt::format("+us:{}", fmt::join(std::views::iota(size_t{0}, type.fields->size()), ","));
}

// In Arrow, a map is a list of these.
Type EntryTypeOf(const Type& map) {
  return Type::Nested(TypeId::kStruct, {{"key", map.field(0)}, {"value", map.field(1)}});
}

ArrowSchema ExportField(const std::string& name, const Type& type, ArrowTime unit) {
  auto owned = std::make_unique<OwnedSchema>();
  if (type.id == TypeId::kMap) {
    ArrowSchema& entries =
        owned->children.emplace_back(ExportField("entries", EntryTypeOf(type), unit));
    entries.flags = entries.children[0]->flags = 0;
  } else if (type.is_nested()) {
    for (const Field& field : *type.fields) {
      const std::string child = type.id == TypeId::kUnion
                                    ? fmt::format("tag_{}", owned->children.size())
                                : type.id == TypeId::kArray ? "item"
                                                            : field.name;
      owned->children.push_back(ExportField(child, field.type, unit));
    }
  }
  const ArrowSchema schema{.format = owned->Keep(FormatOf(type, unit)).c_str(),
                           .name = owned->Keep(name).c_str(),
                           .flags = ARROW_FLAG_NULLABLE};
  return OwnedSchema::Attach(schema, std::move(owned));
}

// The stretches of one column, which become one array.
using Parts = std::span<const Vector>;

size_t RowsIn(Parts parts) {
  size_t rows = 0;
  for (const Vector& part : parts) rows += part.size();
  return rows;
}

// The buffers of one batch lie together, since large allocations fault in far faster.
class BufferArena {
 public:
  explicit BufferArena(size_t bytes) : block_bytes_(bytes) {}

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
    block_ = std::make_shared_for_overwrite<std::byte[]>(room);
    void* start = block_.get();
    std::align(alignment, bytes, start, room);
    AdviseHugePages(start, bytes);
    free_ = {static_cast<std::byte*>(start), bytes};
  }

  size_t block_bytes_;  // Of the first block.
  std::shared_ptr<std::byte[]> block_;
  std::span<std::byte> free_;
};

size_t TextBytesIn(Parts parts) {
  size_t bytes = 0;
  for (const Vector& part : parts) {
    for (const auto& text : std::span(part.values<std::string_view>(), part.size())) {
      bytes += text.size();
    }
  }
  return bytes;
}

// At least what the buffers of a column that is not nested take.
size_t BufferBytesOf(Parts parts) {
  const Type& type = parts.front().type();
  const size_t rows = RowsIn(parts);
  const size_t width =
      type.id == TypeId::kDecimal || type.id == TypeId::kIntervalYearMonth               ? 16
      : type.id <= TypeId::kTinyInt                                                      ? 1
      : type.id <= TypeId::kInt || type.id == TypeId::kFloat || type.id == TypeId::kDate ? 4
                                                                                         : 8;
  const bool is_string = type.physical() == Physical::kBytes && !type.is_nested();
  return rows * width + rows / 8 + (is_string ? TextBytesIn(parts) : 0) +
         4 * BufferArena::kAlignment;
}

// Short strings are the commonest, and a call to copy one costs more than the copying.
char* CopyText(std::string_view text, char* out) {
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

// Makes one array.
class ArrayExport {
 public:
  ArrayExport(Parts parts, ArrowTime unit, BufferArena& arena)
      : parts_(parts),
        type_(parts.front().type()),
        rows_(RowsIn(parts)),
        unit_(unit),
        arena_(arena) {}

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

  // `test` takes a part and a row of it.
  template <typename Test>
  const void* Bitmap(const Test& test) {
    auto* words = Allocate<uint64_t>(rows_ / 64 + 1);
    uint64_t word = 0;
    size_t at = 0;
    for (const Vector& part : parts_) {
      for (size_t row = 0; row < part.size(); ++row) {
        word |= uint64_t{test(part, row)} << (at % 64);
        if (++at % 64 == 0) words[at / 64 - 1] = std::exchange(word, 0);
      }
    }
    words[at / 64] = word;
    return words;
  }

  const void* ValidRows() {
    return Bitmap([](const Vector& part, size_t row) { return !part.IsNull(row); });
  }

  // A NULL's slot may hold anything, such as another user's data, and so becomes zero.
  template <typename To, typename From, typename Through = To>
  const void* Converted() {
    To* const start = Allocate<To>(rows_);
    To* next = start;
    for (const Vector& part : parts_) {
      Vectorised([out = next, in = part.values<From>(), nulls = part.nulls(), size = part.size()] {
        for (size_t row = 0; row < size; ++row) out[row] = static_cast<Through>(in[row]);
        for (size_t row = 0; row < size && nulls != nullptr; ++row) {
          out[row] = nulls[row] != 0 ? 0 : out[row];
        }
      });
      next += part.size();
    }
    return start;
  }

  template <int64_t kNanosPerTick>
  const void* Ticks() {
    auto* const start = Allocate<int64_t>(rows_);
    int64_t* out = start;
    for (const Vector& part : parts_) {
      const auto* times = part.values<Int128>();
      for (size_t row = 0; row < part.size(); ++row) {
        const Int128 time = part.IsNull(row) ? 0 : times[row];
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
         text, unit_ == ArrowTime::kNanoseconds ? "nanoseconds" : "microseconds");
  }

  Buffers StringBuffers() {
    auto* const offsets = Allocate<int64_t>(rows_ + 1);
    char* const bytes = Allocate<char>(TextBytesIn(parts_));
    int64_t* offset = offsets;
    char* end = bytes;
    *offset++ = 0;
    for (const Vector& part : parts_) {
      const uint8_t* nulls = part.nulls();
      size_t row = 0;
      for (const std::string_view text : std::span(part.values<std::string_view>(), part.size())) {
        if (nulls == nullptr || nulls[row++] == 0) end = CopyText(text, end);
        *offset++ = end - bytes;
      }
    }
    if (type_.is_text() && !AreUtf8({bytes, end}, {offsets, rows_})) {
      Fail(ErrorCode::kInvalid, "a value is not UTF-8. Select it with CAST(... AS BINARY)");
    }
    return {offsets, bytes};
  }

  static bool AreUtf8(std::string_view bytes, std::span<const int64_t> starts) {
    char high_bits = 0;
    for (const char byte : bytes) high_bits |= byte;
    const auto is_inside_character = [&](int64_t start) {
      return start < std::ssize(bytes) && (bytes[start] & 0xc0) == 0x80;
    };
    return (high_bits & 0x80) == 0 ||
           (simdjson::validate_utf8(bytes) && std::ranges::none_of(starts, is_inside_character));
  }

  void AddChildren(const Unnested& nested, OwnedArray& parent) const {
    for (const Vector& child : nested.children) {
      parent.children.push_back(ArrayExport({&child, 1}, unit_, arena_).Finish());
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
    if (type_.physical() == Physical::kBytes) return StringBuffers();
    switch (type_.id) {
      case TypeId::kBoolean:
        return {Bitmap([](const Vector& part, size_t row) {
          return part.values<int64_t>()[row] != 0 && !part.IsNull(row);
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
        return {unit_ == ArrowTime::kNanoseconds ? Ticks<1>() : Ticks<1000>()};
    }
  }

  const Parts parts_;
  const Type& type_;
  const size_t rows_;
  const ArrowTime unit_;
  BufferArena& arena_;
  std::unique_ptr<OwnedArray> owned_ = std::make_unique<OwnedArray>();
};

}  // namespace

ArrowSchema ExportArrowSchema(const std::vector<Field>& columns, ArrowTime unit) {
  auto table = std::make_unique<OwnedSchema>();
  for (const Field& column : columns)
    table->children.push_back(ExportField(column.name, column.type, unit));
  return OwnedSchema::Attach({.format = "+s", .name = ""}, std::move(table));
}

ArrowArray ExportArrowBatch(const std::vector<Field>& columns, std::span<const Batch> parts,
                            ArrowTime unit) {
  std::vector<std::vector<Vector>> by_column(columns.size());
  size_t bytes = 0;
  for (size_t i = 0; i < columns.size(); ++i) {
    for (const Batch& part : parts) by_column[i].push_back(part.columns[i]);
    bytes += BufferBytesOf(by_column[i]);
  }
  BufferArena arena(bytes);
  auto table = std::make_unique<OwnedArray>();
  for (size_t i = 0; i < columns.size(); ++i) {
    table->children.push_back(
        InColumn(columns[i].name, [&] { return ArrayExport(by_column[i], unit, arena).Finish(); }));
  }
  ArrowArray array{.n_buffers = 1, .buffers = table->Keep(Buffers{nullptr}).data()};
  for (const Batch& part : parts) array.length += static_cast<int64_t>(part.rows);
  return OwnedArray::Attach(array, std::move(table));
}

}  // namespace colonnade
