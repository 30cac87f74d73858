#include "load/null_rule.h"

#include <algorithm>
#include <string_view>

namespace colonnade {
namespace {

bool IsNullWord(std::string_view text) {
  // Digits and signs come before N.
  if (text.front() < 'N') return false;
  return text == "NA" || text == "NULL" || text == "null" || text == "\\N";
}

template <typename IsNull>
void MakeNullIf(Vector& fields, const IsNull& is_null) {
  const std::span texts(fields.mutable_values<std::string_view>(), fields.size());
  uint8_t* nulls = nullptr;
  for (size_t row = 0; row < texts.size(); ++row) {
    if (!is_null(texts[row])) continue;
    if (nulls == nullptr) nulls = fields.mutable_nulls();
    nulls[row] = 1;
    texts[row] = {};
  }
}

}  // namespace

void NullRule::Apply(Vector& fields, bool column_is_text) const {
  if (!texts_.empty()) {
    MakeNullIf(fields, [&](std::string_view text) {
      return (text.empty() && !column_is_text) || std::ranges::find(texts_, text) != texts_.end();
    });
  } else if (!column_is_text) {
    MakeNullIf(fields, [](std::string_view text) { return text.empty() || IsNullWord(text); });
  }
}

}  // namespace colonnade
