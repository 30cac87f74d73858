#include "base/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "base/error.h"

namespace colonnade {
namespace {

struct Descriptor {
  Descriptor(const std::filesystem::path& path, int flags)
      : fd(::open(path.c_str(), flags | O_CLOEXEC, 0644)) {
    if (fd < 0) FailWithErrno("open", path);
  }
  ~Descriptor() { ::close(fd); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  const int fd;
};

}  // namespace

void FailWithErrno(std::string_view action, const std::filesystem::path& path) {
  const int cause = errno;
  Fail(cause == ENOENT ? ErrorCode::kNotFound : ErrorCode::kIo, "Cannot {} {}: {}", action,
       path.string(), std::generic_category().message(cause));
}

MappedFile::MappedFile(const std::filesystem::path& path) {
  const Descriptor file(path, O_RDONLY);
  struct stat status{};
  if (::fstat(file.fd, &status) != 0) FailWithErrno("read", path);
  const auto size = static_cast<size_t>(status.st_size);
  if (size == 0) return;
  const void* address = ::mmap(nullptr, size, PROT_READ, MAP_SHARED, file.fd, 0);
  if (address == MAP_FAILED) FailWithErrno("map", path);
  bytes_ = {static_cast<const char*>(address), size};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) ::munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

void RemoveFile(const std::filesystem::path& path) {
  if (::unlink(path.c_str()) != 0 && errno != ENOENT) FailWithErrno("remove", path);
}

void WriteSyncedFile(const std::filesystem::path& path, std::string_view bytes) {
  const Descriptor file(path, O_WRONLY | O_CREAT | O_TRUNC);
  const auto fail = [&] {
    const int cause = errno;
    ::unlink(path.c_str());  // On a full disk, the space is wanted back.
    errno = cause;
    FailWithErrno("write", path);
  };
  while (!bytes.empty()) {
    const ssize_t written = ::write(file.fd, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) bytes.remove_prefix(static_cast<size_t>(written));
  }
  if (::fdatasync(file.fd) != 0) fail();
}

void StartWriteBack(const std::filesystem::path& path) {
  // A failure is left for the sync to report.
  ::sync_file_range(Descriptor(path, O_RDONLY).fd, 0, 0, SYNC_FILE_RANGE_WRITE);
}

void SyncFile(const std::filesystem::path& path) {
  const Descriptor file(path, O_RDONLY);
  if (::fdatasync(file.fd) != 0) FailWithErrno("sync", path);
}

void SyncDirectory(const std::filesystem::path& path) {
  const Descriptor directory(path, O_RDONLY | O_DIRECTORY);
  if (::fsync(directory.fd) != 0) FailWithErrno("sync", path);
}

void SyncPath(const std::filesystem::path& path) {
  const auto device = [](const std::filesystem::path& of) {
    struct stat status{};
    if (::stat(of.c_str(), &status) != 0) FailWithErrno("sync", of);
    return status.st_dev;
  };
  for (auto name = std::filesystem::canonical(path); name.has_relative_path();) {
    name = name.parent_path();
    if (device(name) != device(path) || ::access(name.c_str(), R_OK | W_OK) != 0) return;
    SyncDirectory(name);
  }
}

}  // namespace colonnade
