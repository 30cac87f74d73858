#include "service/sealed_json.h"

#include <algorithm>

#include "base/checksum.h"
#include "base/error.h"
#include "base/file.h"

namespace colonnade {

std::string SealJson(std::string_view object) {
  const std::string_view members = object.substr(1);
  return fmt::format(R"({{"checksum": "{:016x}",{})", Checksum(members), members);
}

std::string ReadSealedJson(const std::filesystem::path& path, std::string_view remedy) {
  const MappedFile file(path);
  const std::string_view text = file.bytes();
  const std::string_view first_member = text.substr(std::min(text.find('"'), text.size()));
  if (first_member.starts_with(R"("users")") || first_member.starts_with(R"("version")")) {
    return std::string(text);
  }
  std::string object = fmt::format("{{{}", text.substr(text.find(',') + 1));
  if (SealJson(object) != text) {
    Fail(ErrorCode::kDamaged, "{} is damaged: it does not match its checksum. {}", path.string(),
         remedy);
  }
  return object;
}

}  // namespace colonnade
