#include "store/amendments.h"

#include "base/coding.h"
#include "base/error.h"

namespace colonnade {

std::optional<AmendedValue> AmendedValue::Parse(std::string_view value) try {
  if (!IsMarked(value)) return std::nullopt;
  AmendedValue parsed;
  ByteReader in(value.substr(1));
  for (uint64_t count = in.Varint(); count > 0; --count) parsed.amendments.push_back(in.Sized());
  parsed.base = in.rest();
  return parsed;
} catch (const Error&) {
  return std::nullopt;
}

std::string AmendedValue::Encode() const {
  std::string value(1, kMark);
  AppendVarint(value, amendments.size());
  for (const std::string_view amendment : amendments) AppendSized(value, amendment);
  return std::move(value.append(base));
}

}  // namespace colonnade
