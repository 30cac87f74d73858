#include "api/arrow_export.h"

#include <fmt/ranges.h>
#include <simdjson.h>

#include <algorithm>
#include <cerrno>
#include <ranges>
#include <string>
#include <utility>

#include "base/error.h"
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

ArrowSchema ExportSchema(const std::vector<Field>& columns, ArrowTime unit) {
  auto table = std::make_unique<OwnedSchema>();
  for (const Field& column : columns)
    table->children.push_back(ExportField(column.name, column.type, unit));
  return OwnedSchema::Attach({.format = "+s", .name = ""}, std::move(table));
}

template <typename Test>
std::vector<uint8_t> Bitmap(size_t rows, const Test& test) {
  std::vector<uint8_t> bits((rows + 7) / 8);
  for (size_t row = 0; row < rows; ++row) bits[row / 8] |= (test(row) ? 1U : 0U) << (row % 8);
  return bits;
}

template <typename To, typename From>
std::vector<To> Converted(const Vector& values) {
  // A NULL's slot may hold any number, which a FLOAT need not hold.
  std::vector<To> converted(values.size());
  for (size_t row = 0; row < values.size(); ++row) {
    if (!values.IsNull(row)) converted[row] = static_cast<To>(values.values<From>()[row]);
  }
  return converted;
}

std::vector<int64_t> Ticks(const Vector& times, ArrowTime unit) {
  const int64_t nanos_per_tick = unit == ArrowTime::kNanoseconds ? 1 : 1000;
  std::vector<int64_t> ticks(times.size());
  for (size_t row = 0; row < times.size(); ++row) {
    if (times.IsNull(row)) continue;
    const Int128 time = times.values<Int128>()[row];
    ticks[row] = static_cast<int64_t>(time / nanos_per_tick);
    if (Int128{ticks[row]} * nanos_per_tick == time) continue;
    std::string text;
    AppendDisplayText(text, times, row);
    Fail(ErrorCode::kLimit, "{} does not fit in 64 bits of {}. Use the other unit, or cast it",
         text, unit == ArrowTime::kNanoseconds ? "nanoseconds" : "microseconds");
  }
  return ticks;
}

Buffers StringBuffers(const Vector& values, OwnedArray& owned) {
  std::string bytes;
  std::vector<int64_t> offsets(values.size() + 1);
  bool starts_inside_character = false;
  for (size_t row = 0; row < values.size(); ++row) {
    const std::string_view text = values.IsNull(row) ? "" : values.values<std::string_view>()[row];
    starts_inside_character |= !text.empty() && (text.front() & 0xc0) == 0x80;
    bytes += text;
    offsets[row + 1] = static_cast<int64_t>(bytes.size());
  }
  if (values.type().is_text() && (starts_inside_character || !simdjson::validate_utf8(bytes))) {
    Fail(ErrorCode::kInvalid, "a value is not UTF-8. Select it with CAST(... AS BINARY)");
  }
  return {owned.Keep(std::move(offsets)).data(), owned.Keep(std::move(bytes)).data()};
}

ArrowArray ExportColumn(const Vector& values, ArrowTime unit);

ArrowArray ExportEntries(const Unnested& map, ArrowTime unit) {
  auto owned = std::make_unique<OwnedArray>();
  for (const Vector& child : map.children) owned->children.push_back(ExportColumn(child, unit));
  if (owned->children[0].null_count > 0) {
    Fail(ErrorCode::kInvalid, "a map has a NULL key, which Arrow's cannot");
  }
  const ArrowArray entries{.length = owned->children[0].length,
                           .n_buffers = 1,
                           .buffers = owned->Keep(Buffers{nullptr}).data()};
  return OwnedArray::Attach(entries, std::move(owned));
}

Buffers NestedBuffers(const Vector& values, ArrowTime unit, OwnedArray& owned) {
  const TypeId id = values.type().id;
  Unnested parts = Unnest(values);
  if (id == TypeId::kMap) {
    owned.children.push_back(ExportEntries(parts, unit));
  } else {
    for (const Vector& child : parts.children) owned.children.push_back(ExportColumn(child, unit));
  }
  if (id == TypeId::kStruct) return {};
  if (id == TypeId::kUnion) return {owned.Keep(std::move(parts.tags)).data()};
  if (parts.offsets.back() > INT32_MAX) Fail(ErrorCode::kLimit, "a batch has too many elements");
  return {owned.Keep(std::move(parts.offsets)).data()};
}

// The buffers that follow the bitmap of NULLs.
Buffers ValueBuffers(const Vector& values, ArrowTime unit, OwnedArray& owned) {
  if (values.type().is_nested()) return NestedBuffers(values, unit, owned);
  if (values.type().physical() == Physical::kBytes) return StringBuffers(values, owned);
  switch (values.type().id) {
    case TypeId::kBoolean: {
      const auto is_true = [&](size_t row) { return values.values<int64_t>()[row] != 0; };
      return {owned.Keep(Bitmap(values.size(), is_true)).data()};
    }
    case TypeId::kTinyInt:
      return {owned.Keep(Converted<int8_t, int64_t>(values)).data()};
    case TypeId::kSmallInt:
      return {owned.Keep(Converted<int16_t, int64_t>(values)).data()};
    case TypeId::kInt:
    case TypeId::kDate:
      return {owned.Keep(Converted<int32_t, int64_t>(values)).data()};
    case TypeId::kFloat:
      return {owned.Keep(Converted<float, double>(values)).data()};
    // The months are the lowest 32 of 128 bits, and the rest are zero.
    case TypeId::kIntervalYearMonth: {
      const std::vector<uint32_t> months = Converted<uint32_t, int64_t>(values);
      return {owned.Keep(std::vector<Int128>(months.begin(), months.end())).data()};
    }
    case TypeId::kTimestamp:
    case TypeId::kTimestampLocal:
    case TypeId::kIntervalDayTime:
      return {owned.Keep(Ticks(values, unit)).data()};
    case TypeId::kDecimal:
      if (values.type().physical() == Physical::kWide) break;
      return {owned.Keep(Converted<Int128, int64_t>(values)).data()};
    default:
      break;
  }
  // The rest lie in memory as Arrow wants them.
  return {owned.Keep(values).values<std::byte>()};
}

ArrowArray ExportColumn(const Vector& values, ArrowTime unit) {
  auto owned = std::make_unique<OwnedArray>();
  ArrowArray array{.length = static_cast<int64_t>(values.size())};
  Buffers buffers;
  if (values.type().id == TypeId::kVoid) {
    array.null_count = array.length;
  } else if (values.type().id == TypeId::kUnion) {
    // Only its alternatives have NULLs.
    buffers = ValueBuffers(values, unit, *owned);
  } else {
    buffers = ValueBuffers(values, unit, *owned);
    const uint8_t* nulls = values.nulls();
    array.null_count = nulls != nullptr ? std::count(nulls, nulls + values.size(), 1) : 0;
    const auto is_valid = [&](size_t row) { return !values.IsNull(row); };
    buffers.insert(buffers.begin(), array.null_count > 0
                                        ? owned->Keep(Bitmap(values.size(), is_valid)).data()
                                        : nullptr);
  }
  array.n_buffers = static_cast<int64_t>(buffers.size());
  array.buffers = owned->Keep(std::move(buffers)).data();
  return OwnedArray::Attach(array, std::move(owned));
}

struct Stream {
  ArrowArray NextArray() const {
    const std::optional<Batch> batch = rows->Next();
    if (!batch) return {};
    auto table = std::make_unique<OwnedArray>();
    for (size_t i = 0; i < columns.size(); ++i) {
      try {
        table->children.push_back(ExportColumn(batch->columns[i], unit));
      } catch (const Error& error) {
        Fail(error.code(), "In column '{}', {}", columns[i].name, error.what());
      }
    }
    const ArrowArray array{.length = static_cast<int64_t>(batch->rows),
                           .n_buffers = 1,
                           .buffers = table->Keep(Buffers{nullptr}).data()};
    return OwnedArray::Attach(array, std::move(table));
  }

  // No exception may cross the interface. A stream that has failed stays so, or it would seem to
  // go on without the rows that it lost.
  template <typename Work>
  static int Call(ArrowArrayStream* stream, const Work& work) {
    Stream& self = *static_cast<Stream*>(stream->private_data);
    try {
      if (self.status == 0) work(self);
    } catch (const std::exception& error) {
      self.last_error = error.what();
      self.status = EIO;
    }
    return self.status;
  }

  std::vector<Field> columns;
  std::unique_ptr<BatchSource> rows;
  ArrowTime unit;
  int status = 0;
  std::string last_error;
};

}  // namespace

void ExportArrowStream(std::vector<Field> columns, std::unique_ptr<BatchSource> rows,
                       ArrowTime unit, ArrowArrayStream& stream) {
  stream.private_data =
      std::make_unique<Stream>(std::move(columns), std::move(rows), unit).release();
  stream.get_schema = [](ArrowArrayStream* self, ArrowSchema* out) {
    return Stream::Call(self,
                        [&](Stream& state) { *out = ExportSchema(state.columns, state.unit); });
  };
  stream.get_next = [](ArrowArrayStream* self, ArrowArray* out) {
    return Stream::Call(self, [&](Stream& state) { *out = state.NextArray(); });
  };
  stream.get_last_error = [](ArrowArrayStream* self) {
    return static_cast<Stream*>(self->private_data)->last_error.c_str();
  };
  stream.release = [](ArrowArrayStream* self) {
    delete static_cast<Stream*>(self->private_data);
    self->release = nullptr;
  };
}

}  // namespace colonnade
