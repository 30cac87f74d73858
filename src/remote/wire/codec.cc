#include "remote/wire/codec.h"

#include "base/error.h"

namespace colonnade::remote {

void FailMalformed() { Fail(ErrorCode::kDamaged, "A message does not follow the protocol"); }

size_t Decoder::Count() {
  const size_t count = Varint();
  if (count > rest().size()) FailMalformed();
  items_ += count;
  if (items_ > kMaxItems) {
    Fail(ErrorCode::kLimit,
         "A message may hold at most {} rows, cells and keys. Send fewer at once",
         fmt::group_digits(kMaxItems));
  }
  return count;
}

}  // namespace colonnade::remote
