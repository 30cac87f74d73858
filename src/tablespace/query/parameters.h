#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "tablespace/query/query.h"

namespace colonnade::tablespace {

inline bool ArePositional(std::span<const Parameter> parameters) {
  return parameters.empty() || parameters.front().name.empty();
}

// The value given for a statement's `number`th parameter, from 1, which it spells `spelling`.
inline std::optional<Datum> FindParameter(std::span<const Parameter> parameters, size_t number,
                                          std::string_view spelling) {
  for (size_t i = ArePositional(parameters) ? number - 1 : 0; i < parameters.size(); ++i) {
    const auto& [name, value] = parameters[i];
    if (name.empty() ? i != number - 1 : name != spelling && name != spelling.substr(1)) continue;
    if (const auto* integer = std::get_if<int64_t>(&value)) return Datum::Integer(*integer);
    if (const auto* real = std::get_if<double>(&value)) return Datum::Real(*real);
    if (const auto* text = std::get_if<std::string>(&value)) return Datum::Text(*text);
    if (std::holds_alternative<std::monostate>(value)) return Datum();
  }
  return std::nullopt;
}

}  // namespace colonnade::tablespace
