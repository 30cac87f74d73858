#include "remote/shells/zones.h"

#include <cstdlib>
#include <filesystem>

#include "absl/strings/strip.h"
#include "base/error.h"

namespace colonnade::remote {

std::string OwnZoneName() {
  constexpr std::string_view kZoneFolder = "zoneinfo/";
  const char* variable = std::getenv("TZ");
  std::string name(variable != nullptr ? absl::StripPrefix(variable, ":") : "/etc/localtime");
  if (!name.starts_with('/')) return name.empty() ? "UTC" : name;
  std::error_code ignored;
  name = std::filesystem::canonical(name, ignored);
  const size_t folder = name.rfind(kZoneFolder);
  return folder == std::string::npos ? "" : name.substr(folder + kZoneFolder.size());
}

hql::Zone ZoneNamed(const std::string& name) {
  if (name.empty() || name == OwnZoneName()) return std::nullopt;
  // The loader would also take a file's path.
  const bool is_plain = !name.starts_with('/') && name.find_first_of(".:") == std::string::npos;
  absl::TimeZone zone;
  if (!is_plain || !absl::LoadTimeZone(name, &zone)) {
    Fail(ErrorCode::kUnsupported,
         "The server does not know the time zone '{:.80}'. Set TZ to a name such as Europe/Paris",
         name);
  }
  return zone;
}

}  // namespace colonnade::remote
