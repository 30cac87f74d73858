#include "node/node_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdlib>

#include "base/checksum.h"
#include "base/error.h"
#include "base/file.h"

namespace colonnade {
namespace {

namespace fs = std::filesystem;

fs::path CacheRoot() {
  if (const char* named = std::getenv("COLONNADE_NODE_CACHE")) return fs::absolute(named);
  if (const char* cache = std::getenv("XDG_CACHE_HOME")) return fs::path(cache) / "colonnade/nodes";
  if (const char* home = std::getenv("HOME")) return fs::path(home) / ".cache/colonnade/nodes";
  Fail(ErrorCode::kIo, "A node needs a folder for its cache. Set COLONNADE_NODE_CACHE");
}

}  // namespace

NodeFolder::NodeFolder(std::string_view cluster_name) try {
  const fs::path parent = CacheRoot() / fmt::format("{:016x}", Checksum(cluster_name));
  fs::create_directories(parent);
  // It will hold rows, and the users' password hashes.
  fs::permissions(parent, fs::perms::owner_all);
  for (int number = 0; lock_ < 0; ++number) {
    path_ = parent / std::to_string(number);
    const fs::path lock = fs::path(path_).concat(".lock");
    lock_ = ::open(lock.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (lock_ < 0) FailWithErrno("create", lock);
    if (::flock(lock_, LOCK_EX | LOCK_NB) == 0) break;
    const bool is_taken = errno == EWOULDBLOCK;
    ::close(std::exchange(lock_, -1));
    if (!is_taken) FailWithErrno("lock", lock);
  }
} catch (const fs::filesystem_error& error) {
  Fail(ErrorCode::kIo, "Cannot use {} as a node's cache: {}. Set COLONNADE_NODE_CACHE",
       error.path1().string(), error.code().message());
}

NodeFolder::~NodeFolder() { ::close(lock_); }

}  // namespace colonnade
