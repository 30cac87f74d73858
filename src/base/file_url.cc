#include "base/file_url.h"

#include "base/error.h"

namespace colonnade {

std::optional<std::string_view> PathOfFileUrl(std::string_view text) {
  for (const std::string_view start : {"file://localhost/", "file:///"}) {
    if (text.starts_with(start)) return text.substr(start.size() - 1);
  }
  if (text.starts_with("file://")) {
    Fail(ErrorCode::kUnsupported, "{} names a machine. For a local path, write file:///PATH", text);
  }
  constexpr std::string_view kScheme = "file:";
  return text.starts_with(kScheme) ? std::optional(text.substr(kScheme.size())) : std::nullopt;
}

}  // namespace colonnade
