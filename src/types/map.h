#pragma once

// The loop that casts and functions share: each says only what it does to one row.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "base/vectorise.h"
#include "types/vector.h"

namespace colonnade {

// A result that is NULL unless `valid`. Unlike std::optional, it needs no branch.
template <typename T>
struct Checked {
  T value;
  bool valid;
};

// Calls `step` for each row in a vectorised loop, and returns the OR of the results. A step may
// write only to its own row. GCC keeps no const struct in registers, so steps should declare none.
template <typename Step>
int64_t OrOfRows(size_t rows, const Step& step) {
  return Vectorised([&] {
    Step local = step;  // Copies that no store can change.
    const size_t count = rows;
    int64_t any = 0;
#pragma GCC ivdep
    for (size_t i = 0; i < count; ++i) any |= local(i);
    return any;
  });
}

// Sets each out[i] to `element(i)`, in a vectorised loop.
template <typename T, typename Element>
void Fill(T* out, size_t rows, const Element& element) {
  OrOfRows(rows, [=](size_t i) {
    out[i] = static_cast<T>(element(i));
    return 0;
  });
}

// These throw kLimit, so that a mistaken argument cannot take all the memory. The first is for a
// value that a function makes longer, and the second for all that one call makes of one batch.
void CheckValueSize(Int128 bytes);
void CheckBatchSize(size_t bytes);

// Sets each row of `result` that is not NULL to what `write(out, row)` appends to the empty `out`,
// or to NULL if it returns false.
template <typename Write>
void WriteRows(Vector& result, const Write& write) {
  auto* values = result.mutable_values<std::string_view>();
  StringHeap& heap = result.heap();
  std::string out;
  for (size_t row = 0, rows = result.size(), checked = 0; row < rows; ++row) {
    values[row] = {};
    if (result.IsNull(row)) continue;
    out.clear();
    if (write(out, row)) {
      values[row] = heap.Add(out);
    } else {
      result.mutable_nulls()[row] = 1;
    }
    if (heap.bytes() != checked) CheckBatchSize(checked = heap.bytes());
  }
}

namespace map_internal {

// A vector that is NULL wherever an input is, and keeps the inputs' strings alive if `shares`.
Vector NewResult(const Type& type, std::span<const Vector> inputs, bool shares);

template <typename R>
struct Slot {
  using type = std::conditional_t<std::is_same_v<R, bool> || std::is_same_v<R, int>, int64_t, R>;
};
template <>
struct Slot<std::string> : Slot<std::string_view> {};
template <typename T>
struct Slot<std::optional<T>> : Slot<T> {};
template <typename T>
struct Slot<Checked<T>> : Slot<T> {};

template <typename R, typename Op, typename... In>
void MapEveryRow(Vector& result, const Op& op, const In*... in) {
  using Out = typename Slot<R>::type;
  Out* out = result.mutable_values<Out>();
  if constexpr (std::is_same_v<R, Checked<Out>>) {
    // Most batches have no invalid row, so the mask is left to a second pass.
    const int64_t any_invalid = OrOfRows(result.size(), [=](size_t i) -> int64_t {
      R row = op(in[i]...);
      out[i] = row.value;
      return !row.valid;
    });
    if (any_invalid == 0) return;
    uint8_t* nulls = result.mutable_nulls();
    Fill(nulls, result.size(),
         [=](size_t i) { return nulls[i] | static_cast<int64_t>(!op(in[i]...).valid); });
  } else {
    Fill(out, result.size(), [=](size_t i) { return op(in[i]...); });
  }
}

template <typename T, typename Op, typename... In>
void MapPresentRows(Vector& result, const Op& op, const In*... in) {
  using Out = typename Slot<T>::type;
  Out* out = result.mutable_values<Out>();
  const uint8_t* skipped = result.nulls();
  uint8_t* nulls = nullptr;
  for (size_t i = 0, rows = result.size(); i < rows; ++i) {
    out[i] = Out{};
    if (skipped != nullptr && skipped[i] != 0) continue;
    std::optional<T> row = op(in[i]...);
    if (!row) {
      if (nulls == nullptr) nulls = result.mutable_nulls();
      nulls[i] = 1;
    } else if constexpr (std::is_same_v<T, std::string>) {
      out[i] = result.heap().Add(*row);
      CheckBatchSize(result.heap().bytes());
    } else {
      out[i] = *row;
    }
  }
}

template <typename R>
struct Present {
  using type = R;
};
template <typename T>
struct Present<std::optional<T>> : Present<T> {};

template <typename Op, typename R, typename... In>
Vector Map(const Type& type, std::span<const Vector> inputs, const Op& op,
           R (Op::* /*signature*/)(In...) const) {
  using T = typename Present<R>::type;
  Vector result = NewResult(type, inputs, std::is_same_v<T, std::string_view>);
  [&]<size_t... I>(std::index_sequence<I...>) {
    if constexpr (std::is_same_v<T, R> && std::is_trivial_v<R> &&
                  !(std::is_same_v<In, std::string_view> || ...)) {
      MapEveryRow<R>(result, op, inputs[I].template values<In>()...);
    } else {
      MapPresentRows<T>(result, op, inputs[I].template values<In>()...);
    }
  }(std::index_sequence_for<In...>{});
  return result;
}

template <typename R, typename Op, typename... In>
void WritePresentRows(Vector& result, const Op& op, const In*... in) {
  WriteRows(result, [&](std::string& out, size_t i) {
    if constexpr (std::is_void_v<R>) {
      op(out, in[i]...);
      return true;
    } else {
      return op(out, in[i]...);
    }
  });
}

template <typename Op, typename R, typename... In>
Vector Write(const Type& type, std::span<const Vector> inputs, const Op& op,
             R (Op::* /*signature*/)(std::string&, In...) const) {
  Vector result = NewResult(type, inputs, /*shares=*/false);
  [&]<size_t... I>(std::index_sequence<I...>) {
    WritePresentRows<R>(result, op, inputs[I].template values<In>()...);
  }(std::index_sequence_for<In...>{});
  return result;
}

}  // namespace map_internal

// Applies `op`, whose parameters are the inputs' physical types, to each row. A row is NULL if
// any of its inputs is. `op` returns one of:
//   a number, bool or Checked<number>  From numbers, the loop vectorises and runs on NULL slots
//                                      too, so `op` must bear any value.
//   std::string                        Copied into the result.
//   std::string_view                   Must point into an input or at static text.
//   std::optional of those             Empty for NULL. Not called for NULL rows.
template <typename Op>
Vector Map(const Type& type, std::span<const Vector> inputs, const Op& op) {
  return map_internal::Map(type, inputs, op, &Op::operator());
}

template <typename Op>
Vector Map(const Type& type, const Vector& input, const Op& op) {
  return Map(type, std::span(&input, 1), op);
}

// As Map, for bytes, with no allocation for each row. `op` first takes an empty string, and appends
// its result to it. It returns nothing, or false for NULL.
template <typename Op>
Vector Write(const Type& type, std::span<const Vector> inputs, const Op& op) {
  return map_internal::Write(type, inputs, op, &Op::operator());
}

// Calls `visit` with a value of the C++ type that holds `type`, an integer or a decimal.
template <typename Visit>
decltype(auto) WithExact(const Type& type, Visit&& visit) {
  return type.physical() == Physical::kWide ? visit(Int128{}) : visit(int64_t{});
}

}  // namespace colonnade
