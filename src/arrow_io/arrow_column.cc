#include "arrow_io/arrow_column.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "base/error.h"
#include "sql/statements/write/exact_cast.h"
#include "types/calendar.h"
#include "types/decimal.h"
#include "types/nested.h"

namespace colonnade {
namespace {

// Buffers need not be aligned.
template <typename T>
T LoadAt(const void* buffer, int64_t index) {
  T value;
  std::memcpy(&value, static_cast<const char*>(buffer) + index * sizeof(T), sizeof(T));
  return value;
}

bool BitAt(const void* bits, int64_t index) {
  return ((LoadAt<uint8_t>(bits, index / 8) >> (index % 8)) & 1) != 0;
}

int64_t OffsetAt(const void* offsets, int64_t width, int64_t index) {
  return width == sizeof(int32_t) ? LoadAt<int32_t>(offsets, index)
                                  : LoadAt<int64_t>(offsets, index);
}

double FromHalf(uint16_t bits) {
  const int exponent = (bits >> 10) & 31;
  const int fraction = bits & 1023;
  const double magnitude = exponent == 0   ? std::ldexp(fraction, -24)
                           : exponent < 31 ? std::ldexp(fraction + 1024, exponent - 25)
                           : fraction == 0 ? INFINITY
                                           : NAN;
  return bits >> 15 != 0 ? -magnitude : magnitude;
}

}  // namespace

// Makes one vector.
class ArrowColumn::Reading {
 public:
  Reading(const ArrowColumn& column, const ArrowArray& array, Rows rows,
          const std::shared_ptr<const void>& owner)
      : column_(column), array_(array), rows_(rows), owner_(owner), out_(column.type_, rows.count) {
    rows_.first += array.offset;
    FindNulls();
  }

  Vector Finish() && {
    switch (column_.layout_) {
      case Layout::kStruct:
        return ReadStructs();
      case Layout::kList:
      case Layout::kListViews:
      case Layout::kFixedList:
        return ReadLists();
      case Layout::kBytes:
      case Layout::kByteViews:
      case Layout::kFixedBytes:
        ReadStrings();
        out_.Keep(owner_);
        return std::move(out_);
      default:
        ReadNumbers();
        return std::move(out_);
    }
  }

 private:
  int64_t PlaceOf(size_t row) const {
    return rows_.first + (rows_.picked != nullptr ? rows_.picked[row] : static_cast<int64_t>(row));
  }

  void FindNulls() {
    const void* valid = array_.null_count != 0 ? array_.buffers[0] : nullptr;
    if (valid == nullptr && rows_.absent == nullptr) return;
    uint8_t* nulls = out_.mutable_nulls();
    for (size_t row = 0; row < rows_.count; ++row) {
      nulls[row] = (rows_.absent != nullptr && rows_.absent[row] != 0) ||
                   (valid != nullptr && !BitAt(valid, PlaceOf(row)));
    }
  }

  // A NULL's place may hold anything, and so is not read.
  template <typename Out, typename Get>
  void Fill(const Get get) {
    Out* __restrict values = out_.mutable_values<Out>();
    const uint8_t* nulls = out_.nulls();
    const auto [count, first, picked, absent] = rows_;
    if (nulls == nullptr && picked == nullptr) {
      for (size_t row = 0; row < count; ++row) values[row] = get(first + static_cast<int64_t>(row));
      return;
    }
    for (size_t row = 0; row < count; ++row) {
      values[row] = nulls != nullptr && nulls[row] != 0 ? Out{} : Out(get(PlaceOf(row)));
    }
  }

  template <typename Out, typename In>
  void Copy() {
    Fill<Out>([data = array_.buffers[1]](int64_t at) { return LoadAt<In>(data, at); });
  }

  void ReadNumbers() {
    const void* data = array_.buffers[1];
    const int64_t width = column_.width_;
    switch (column_.layout_) {
      case Layout::kBits:
        return Fill<int64_t>([data](int64_t at) { return BitAt(data, at); });
      case Layout::kFloating:
        return width == 8   ? Copy<double, double>()
               : width == 4 ? Copy<double, float>()
                            : Fill<double>([data](int64_t at) {
                                return FromHalf(LoadAt<uint16_t>(data, at));
                              });
      case Layout::kUnsigned:
        return width == 1   ? Copy<int64_t, uint8_t>()
               : width == 2 ? Copy<int64_t, uint16_t>()
               : width == 4 ? Copy<int64_t, uint32_t>()
                            : Copy<Int128, uint64_t>();
      case Layout::kSigned:
        ReadSigned();
        if (out_.type().is_integer()) return;
        break;
      case Layout::kTicks:
        Fill<Int128>([data, nanos = column_.nanos_per_tick_](int64_t at) {
          return Int128{LoadAt<int64_t>(data, at)} * nanos;
        });
        break;
      case Layout::kDateMillis:
        Fill<int64_t>([data](int64_t at) {
          constexpr int64_t kMillisPerDay = kSecondsPerDay * 1000;
          const auto millis = LoadAt<int64_t>(data, at);
          if (millis % kMillisPerDay != 0) Fail(ErrorCode::kInvalid, "a date has a time of day");
          return millis / kMillisPerDay;
        });
        break;
      default:
        Fill<int64_t>([data](int64_t at) {
          if (LoadAt<UInt128>(data, at) >> 32 != 0) {
            Fail(ErrorCode::kInvalid, "an interval of months has days or a time too");
          }
          return LoadAt<int32_t>(data, at * 4);
        });
    }
    RequireInRange(out_);
  }

  void ReadSigned() {
    switch (column_.width_) {
      case 1:
        return Copy<int64_t, int8_t>();
      case 2:
        return Copy<int64_t, int16_t>();
      case 4:
        return Copy<int64_t, int32_t>();
      case 8:
        return Copy<int64_t, int64_t>();
      default:
        break;
    }
    const auto get = [data = array_.buffers[1], words = column_.width_ / 16,
                      precision = out_.type().precision](int64_t at) {
      const auto value = LoadAt<Int128>(data, at * words);
      if (!FitsPrecision(value, precision) ||
          (words > 1 && LoadAt<Int128>(data, at * words + 1) != value >> 127)) {
        Fail(ErrorCode::kInvalid, "a decimal has more digits than its type");
      }
      return value;
    };
    if (out_.type().physical() == Physical::kWide) return Fill<Int128>(get);
    Fill<int64_t>([get](int64_t at) { return static_cast<int64_t>(get(at)); });
  }

  template <typename Offset>
  void ReadBetweenOffsets() {
    Fill<std::string_view>([offsets = array_.buffers[1],
                            bytes = static_cast<const char*>(array_.buffers[2])](int64_t at) {
      return std::string_view(bytes + LoadAt<Offset>(offsets, at),
                              bytes + LoadAt<Offset>(offsets, at + 1));
    });
  }

  void ReadStrings() {
    const auto* data = static_cast<const char*>(array_.buffers[1]);
    const int64_t width = column_.width_;
    if (column_.layout_ == Layout::kBytes) {
      return width == 4 ? ReadBetweenOffsets<int32_t>() : ReadBetweenOffsets<int64_t>();
    }
    if (column_.layout_ == Layout::kFixedBytes) {
      return Fill<std::string_view>(
          [=](int64_t at) { return std::string_view(data + at * width, width); });
    }
    Fill<std::string_view>([data, heaps = array_.buffers + 2](int64_t at) {
      constexpr int32_t kMaxInlineBytes = 12;
      const auto [length, prefix, heap, offset] = LoadAt<std::array<int32_t, 4>>(data, at);
      return std::string_view(length <= kMaxInlineBytes
                                  ? data + at * 16 + sizeof(length)
                                  : static_cast<const char*>(heaps[heap]) + offset,
                              length);
    });
  }

  std::vector<Vector> ReadChildren(const ArrowArray& parent, Rows rows) const {
    std::vector<Vector> children;
    for (const ArrowColumn& child : column_.children_) {
      children.push_back(child.Read(*parent.children[children.size()], rows, owner_));
    }
    return children;
  }

  Vector ReadStructs() {
    rows_.absent = out_.nulls();
    return Nest(out_.type(), {.children = ReadChildren(array_, rows_)}, rows_.count, out_.nulls());
  }

  // Where the list at that place starts and ends in the child.
  std::pair<int64_t, int64_t> BoundsAt(int64_t at) const {
    const int64_t width = column_.width_;
    if (column_.layout_ == Layout::kFixedList) return {at * width, (at + 1) * width};
    const int64_t begin = OffsetAt(array_.buffers[1], width, at);
    return {begin, column_.layout_ == Layout::kList
                       ? OffsetAt(array_.buffers[1], width, at + 1)
                       : begin + OffsetAt(array_.buffers[2], width, at)};
  }

  Vector ReadLists() {
    constexpr size_t kMaxElements = size_t{1} << 27;
    Unnested parts{.offsets = {0}};
    std::vector<int64_t> elements;
    for (size_t row = 0; row < rows_.count; ++row) {
      const auto [begin, end] =
          out_.IsNull(row) ? std::pair<int64_t, int64_t>() : BoundsAt(PlaceOf(row));
      if (elements.size() + (end - begin) > kMaxElements) {
        Fail(ErrorCode::kLimit, "the lists of a batch have over {} elements. Use smaller batches",
             fmt::group_digits(kMaxElements));
      }
      for (int64_t element = begin; element < end; ++element) elements.push_back(element);
      parts.offsets.push_back(static_cast<uint32_t>(elements.size()));
    }
    const bool is_map = out_.type().id == TypeId::kMap;
    const ArrowArray& parent = is_map ? *array_.children[0] : array_;
    parts.children =
        ReadChildren(parent, {elements.size(), is_map ? parent.offset : 0, elements.data()});
    Vector lists = Nest(out_.type(), parts, rows_.count, out_.nulls());
    if (is_map && Unnest(lists).offsets != parts.offsets) {
      Fail(ErrorCode::kInvalid, "a map has one key twice");
    }
    return lists;
  }

  const ArrowColumn& column_;
  const ArrowArray& array_;
  Rows rows_;
  const std::shared_ptr<const void>& owner_;
  Vector out_;
};

Vector ArrowColumn::Read(const ArrowArray& array, Rows rows,
                         const std::shared_ptr<const void>& owner) const {
  if (layout_ == Layout::kNull || rows.count == 0) return Vector::Repeat(type_, {}, rows.count);
  if (layout_ != Layout::kDictionary) return Reading(*this, array, rows, owner).Finish();
  const Vector indexes = children_.front().Read(array, rows, owner);
  const auto* picked = indexes.values<int64_t>();
  for (size_t row = 0; row < rows.count; ++row) {
    if ((picked[row] < 0 || picked[row] >= array.dictionary->length) && !indexes.IsNull(row)) {
      Fail(ErrorCode::kInvalid, "an index lies outside its dictionary");
    }
  }
  return children_.back().Read(*array.dictionary, {rows.count, 0, picked, indexes.nulls()}, owner);
}

size_t ArrowColumn::BytesOf(const ArrowArray& array) const {
  size_t bytes = array.length * std::max<int64_t>(width_, 1);
  if (array.length == 0) return 0;
  if (layout_ == Layout::kDictionary) return bytes + children_.back().BytesOf(*array.dictionary);
  if (layout_ == Layout::kBytes) {
    bytes += OffsetAt(array.buffers[1], width_, array.offset + array.length) -
             OffsetAt(array.buffers[1], width_, array.offset);
  }
  // The last buffer has the sizes of the heaps before it.
  for (int64_t heap = 0; layout_ == Layout::kByteViews && heap < array.n_buffers - 3; ++heap) {
    bytes += LoadAt<int64_t>(array.buffers[array.n_buffers - 1], heap);
  }
  const ArrowArray& parent = type_.id == TypeId::kMap ? *array.children[0] : array;
  for (size_t i = 0; i < children_.size(); ++i) bytes += children_[i].BytesOf(*parent.children[i]);
  return bytes;
}

}  // namespace colonnade
