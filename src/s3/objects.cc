#include "s3/objects.h"

#include <atomic>
#include <fstream>

#include "base/error.h"
#include "base/file.h"
#include "base/module.h"

namespace colonnade::s3 {

Objects& Connection() {
  static Objects* const objects = reinterpret_cast<Connect*>(
      LoadFromModule("libcolonnade_s3.so", kConnectSymbol, "the S3 client"))();
  return *objects;
}

void Download(const std::string& url, const std::filesystem::path& path,
              const std::function<void(const std::filesystem::path&)>& check) {
  static std::atomic<uint64_t> drafts = 0;
  const std::filesystem::path draft = fmt::format("{}.{}.partial", path.native(), drafts++);
  try {
    std::ofstream out(draft, std::ios::binary);
    const bool exists = Connection().Read(url, [&](std::string_view bytes) {
      if (!out.write(bytes.data(), std::ssize(bytes))) FailWithErrno("write", draft);
    });
    if (!exists) Fail(ErrorCode::kNotFound, "There is no object {}", url);
    if (!out.flush()) FailWithErrno("write", draft);
    if (check) check(draft);
    SyncFile(draft);
    if (std::rename(draft.c_str(), path.c_str()) != 0) FailWithErrno("rename", draft);
  } catch (const Error&) {
    std::error_code ignored;
    std::filesystem::remove(draft, ignored);
    throw;
  }
}

}  // namespace colonnade::s3
