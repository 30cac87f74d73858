#pragma once

// A Value as bytes: the index of its kind, then 8, 16 or sized bytes. Manifests store this.

#include <string>
#include <type_traits>
#include <variant>

#include "base/coding.h"
#include "types/vector.h"

namespace colonnade {

inline void AppendTaggedValue(std::string& out, const Value& value) {
  out.push_back(static_cast<char>(value.index()));
  std::visit(
      [&]<typename T>(const T& held) {
        if constexpr (std::is_same_v<T, std::string>) {
          AppendSized(out, held);
        } else if constexpr (!std::is_same_v<T, std::monostate>) {
          AppendRaw(out, held);
        }
      },
      value);
}

inline Value ReadTaggedValue(ByteReader& in) {
  switch (in.Byte()) {
    case 1:
      return in.Raw<int64_t>();
    case 2:
      return in.Raw<double>();
    case 3:
      return in.Raw<Int128>();
    case 4:
      return std::string(in.Sized());
    default:
      return {};
  }
}

}  // namespace colonnade
