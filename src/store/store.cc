#include "store/store.h"

#include "base/error.h"

namespace colonnade {

std::string Store::Peek(SpaceId space, std::string_view key) const {
  if (peers() == nullptr) return Get(space, key).value_or("");
  std::string value;
  MultiGet(space, {&key, 1}, nullptr, [&](size_t, std::string_view bytes) { value = bytes; });
  return value;
}

void Store::Commit(const WriteBatch& batch, Durability durability) {
  if (Write(batch, durability)) return;
  Fail(ErrorCode::kConflict,
       "Another node's change came first, so this one was not made. Try again");
}

}  // namespace colonnade
