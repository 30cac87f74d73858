#include "maintenance/backup/folders.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <fstream>

#include "base/error.h"
#include "base/file.h"

namespace colonnade::maintenance {

namespace fs = std::filesystem;

std::set<std::string> NamesIn(const fs::path& folder) {
  std::set<std::string> names;
  for (const fs::path& path : fs::directory_iterator(folder)) names.insert(path.filename());
  names.erase("lost+found");
  return names;
}

// Not mapped, since a failing disk must give an error and not a signal.
std::optional<std::string> ReadWholeFile(const fs::path& path) {
  std::ifstream in(path, std::ios::binary);
  if (!in && errno == ENOENT) return std::nullopt;
  if (!in) FailWithErrno("open", path);
  std::string bytes(fs::file_size(path), '\0');
  in.read(bytes.data(), std::ssize(bytes));
  if (in.bad()) FailWithErrno("read", path);
  bytes.resize(in.gcount());
  return bytes;
}

net::Descriptor TryLock(const fs::path& path, Sharing sharing) {
  net::Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) FailWithErrno("open", path);
  if (::flock(file.get(), LOCK_NB | (sharing == Sharing::kShared ? LOCK_SH : LOCK_EX)) == 0) {
    return file;
  }
  if (errno != EWOULDBLOCK) FailWithErrno("lock", path);
  return net::Descriptor();
}

std::optional<fs::path> Within(const fs::path& path, const fs::path& folder) {
  if (std::ranges::mismatch(folder, path).in1 != folder.end()) return std::nullopt;
  return path.lexically_relative(folder);
}

void FailOn(const fs::filesystem_error& error) {
  Fail(ErrorCode::kIo, "Cannot use {}: {}", error.path1().string(), error.code().message());
}

}  // namespace colonnade::maintenance
