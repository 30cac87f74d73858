#include "types/map.h"

namespace colonnade::map_internal {

Vector NewResult(const Type& type, std::span<const Vector> inputs, bool shares) {
  Vector result(type, inputs.front().size());
  for (const Vector& input : inputs) {
    result.AddNulls(input);
    if (shares) result.KeepStringsOf(input);
  }
  return result;
}

}  // namespace colonnade::map_internal
