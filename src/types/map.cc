#include "types/map.h"

#include "base/error.h"

namespace colonnade {

void CheckValueSize(Int128 bytes) {
  constexpr int kMaxMebibytes = 64;
  if (bytes > kMaxMebibytes << 20) {
    Fail(ErrorCode::kLimit, "A value that a function builds may have at most {} MiB",
         kMaxMebibytes);
  }
}

void CheckBatchSize(size_t bytes) {
  if (bytes > size_t{1} << 30) {
    Fail(ErrorCode::kLimit, "A function may build at most 1 GiB from one batch of rows");
  }
}

Vector map_internal::NewResult(const Type& type, std::span<const Vector> inputs, bool shares) {
  Vector result(type, inputs.front().size());
  for (const Vector& input : inputs) {
    result.AddNulls(input);
    if (shares) result.KeepStringsOf(input);
  }
  return result;
}

}  // namespace colonnade
