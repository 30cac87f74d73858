#include "net/json_bounds.h"

#include <cstdint>

#include "base/error.h"

namespace colonnade::net {

void CheckJsonBounds(std::string_view json, size_t max_values) {
  constexpr int64_t kMaxLevels = 128;
  int64_t levels = 0;
  size_t values = 1;
  bool in_string = false;
  for (size_t i = 0; i < json.size(); ++i) {
    const char byte = json[i];
    if (byte == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (byte == '\\') ++i;
    } else if (byte == ']' || byte == '}') {
      --levels;
    } else if (byte == '[' || byte == '{' || byte == ',') {
      if (byte != ',') ++levels;
      if (levels > kMaxLevels || ++values > max_values) {
        Fail(ErrorCode::kLimit, "JSON may have at most {} values, in {} levels", max_values,
             kMaxLevels);
      }
    }
  }
}

}  // namespace colonnade::net
