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
  const size_t rows = result.size();
  const int64_t any_invalid = Vectorised([=] {
    const Op local = op;  // A copy that no store can change.
    const size_t count = rows;
    int64_t invalid = 0;
#pragma GCC ivdep
    for (size_t i = 0; i < count; ++i) {
      const R row = local(in[i]...);
      if constexpr (std::is_same_v<R, Checked<Out>>) {
        out[i] = row.value;
        invalid |= row.valid ? int64_t{0} : int64_t{1};
      } else {
        out[i] = row;
      }
    }
    return invalid;
  });
  if constexpr (std::is_same_v<R, Checked<Out>>) {
    if (any_invalid == 0) return;
    uint8_t* __restrict nulls = result.mutable_nulls();
    for (size_t i = 0; i < rows; ++i) nulls[i] |= op(in[i]...).valid ? 0 : 1;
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
    const std::optional<T> row = op(in[i]...);
    if (!row) {
      if (nulls == nullptr) nulls = result.mutable_nulls();
      nulls[i] = 1;
    } else if constexpr (std::is_same_v<T, std::string>) {
      out[i] = result.heap().Add(*row);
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

// Calls `visit` with a value of the C++ type that holds `type`, an integer or a decimal.
template <typename Visit>
decltype(auto) WithExact(const Type& type, Visit&& visit) {
  return type.physical() == Physical::kWide ? visit(Int128{}) : visit(int64_t{});
}

}  // namespace colonnade
