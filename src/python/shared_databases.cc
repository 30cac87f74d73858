#include "python/shared_databases.h"

#include <atomic>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <mutex>

#include "api/instance.h"
#include "base/error.h"
#include "python/gil.h"
#include "python/per_process.h"
#include "remote/client/url.h"

namespace colonnade::python {
namespace {

struct OpenFolders {
  std::mutex mutex;
  std::condition_variable folder_closed;
  // An entry that has expired is still closing.
  std::map<std::string, std::weak_ptr<Database>> by_path;
};

std::string WholePath(const std::string& location) {
  if (location.empty() || location.find('\0') != std::string::npos) {
    Fail(ErrorCode::kInvalid, "A database's folder needs a name, without NUL characters");
  }
  if (location == ":memory:") {
    Fail(ErrorCode::kUnsupported, "A database cannot be kept in memory. Use a temporary folder");
  }
  const auto path = std::filesystem::weakly_canonical(std::filesystem::absolute(location));
  return (path.has_filename() ? path : path.parent_path()).string();
}

// The store's threads serve the whole process, and a forked one would wait for them for ever.
constexpr uint32_t kNotStarted = UINT32_MAX;
std::atomic<uint32_t> started_at_depth = kNotStarted;

void RequireOwnThreads(const std::string& folder) {
  std::error_code ignored;
  if (std::filesystem::is_socket(ServerSocket(folder), ignored)) return;
  uint32_t depth = kNotStarted;
  if (!started_at_depth.compare_exchange_strong(depth, ForkDepth()) && depth != ForkDepth()) {
    Fail(ErrorCode::kUnsupported,
         "This process was forked from one that had opened a database folder, so it cannot open "
         "{}. Use multiprocessing's \"spawn\" start method, or connect to `colonnade serve`",
         folder);
  }
}

}  // namespace

void SkipInheritedThreadsAtExit() {
  if (started_at_depth == kNotStarted || started_at_depth == ForkDepth()) return;
  on_exit(
      [](int status, void*) {
        std::fflush(nullptr);
        std::_Exit(status);
      },
      nullptr);
}

OpenDatabase OpenShared(const std::string& location, const DatabaseOptions& options) {
  if (remote::IsUrl(location)) {
    const std::string name = remote::WithoutPasswords(location);
    if (!remote::IsServerUrl(location)) RequireOwnThreads(name);
    return {Database::Open(location, options), name};
  }
  const std::string path = WholePath(location);
  auto& folders = PerProcess<OpenFolders>();
  std::unique_lock lock(folders.mutex);
  while (folders.by_path.contains(path)) {
    if (auto shared = folders.by_path[path].lock()) return {std::move(shared), path};
    folders.folder_closed.wait(lock);
  }
  RequireOwnThreads(path);
  std::shared_ptr<Database> opened = Database::Open(path, options);
  std::shared_ptr<Database> shared(opened.get(), [opened, path, &folders](Database*) mutable {
    opened.reset();
    const std::scoped_lock closing(folders.mutex);
    folders.by_path.erase(path);
    folders.folder_closed.notify_all();
  });
  folders.by_path[path] = shared;
  return {std::move(shared), path};
}

}  // namespace colonnade::python
