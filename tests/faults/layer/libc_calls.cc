// The calls with which RocksDB, DuckDB, libstdc++ and Colonnade read and change files. One that is
// missing here shows, because the tests compare the folder with the journal.

#include <dirent.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include "layer.h"

#undef fread_unlocked

namespace faulty_layer {
namespace {

bool ReadFails(std::string path) { return Call("read", std::move(path), Effect::kReads).Fails(); }

// `open` returns a descriptor.
template <typename Open>
int OpenFile(int folder, const char* path, int flags, const Open& open) {
  const std::string name = Watched(folder, path);
  const bool creates = (flags & O_CREAT) != 0 && faccessat(folder, path, F_OK, 0) != 0;
  if (!creates && (flags & O_TRUNC) == 0) return ReadFails(name) ? -1 : open();
  Call call("create", name, Effect::kNeedsSpace);
  const int file = call.Fails() ? -1 : open();
  if (file >= 0) call.Record(creates ? "create" : "resize", "0");
  return file;
}

int OpenAt(int folder, const char* path, int flags, va_list rest) {
  const bool has_mode = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
  const mode_t mode = has_mode ? va_arg(rest, mode_t) : 0;
  return OpenFile(folder, path, flags, [&] { return REAL(openat)(folder, path, flags, mode); });
}

template <typename Write>
ssize_t WriteFile(int file, size_t bytes, const Write& write, off_t offset = -1) {
  Call call("write", Watched(file), Effect::kNeedsSpace);
  const ssize_t written = call.Fails(bytes) ? -1 : write(bytes);
  call.RecordWrite(file, written, offset < 0 ? -1 : offset + written);
  return written;
}

template <typename Resize>
int ResizeFile(int file, const Resize& resize) {
  Call call("resize", Watched(file), Effect::kNeedsSpace);
  const int result = call.Fails() ? -1 : resize();
  if (result == 0) call.RecordSize(file);
  return result;
}

// The journal decides what lasts, so the real disk need not be waited for.
int SyncFile(int file) {
  Call call("sync", Watched(file), Effect::kNeedsSpace);
  const bool fails = call.Fails();
  call.Record(fails ? "failed-sync" : "sync");
  return fails ? -1 : 0;
}

template <typename Change>
int ChangeName(const char* event, std::string path, const std::string& source,
               const Change& change) {
  const bool removes = std::string_view(event) == "remove";
  Call call(event, std::move(path), removes ? Effect::kFreesSpace : Effect::kNeedsSpace);
  const int result = call.Fails() ? -1 : change();
  if (result == 0) call.Record(event, source);
  return result;
}

template <typename Remove>
int RemoveName(int folder, const char* path, const Remove& remove) {
  return ChangeName("remove", Watched(folder, path), "", remove);
}

}  // namespace
}  // namespace faulty_layer

using namespace faulty_layer;  // NOLINT(google-build-using-namespace)

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

int open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const int file = OpenAt(AT_FDCWD, path, flags, rest);
  va_end(rest);
  return file;
}

int openat(int folder, const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const int file = OpenAt(folder, path, flags, rest);
  va_end(rest);
  return file;
}

FILE* fopen(const char* path, const char* mode) {
  FILE* stream = nullptr;
  OpenFile(AT_FDCWD, path, *mode == 'r' ? 0 : O_CREAT | (*mode == 'w' ? O_TRUNC : 0), [&] {
    stream = REAL(fopen)(path, mode);
    return stream == nullptr ? -1 : fileno(stream);
  });
  return stream;
}

FILE* fopen64(const char* path, const char* mode) { return fopen(path, mode); }

DIR* opendir(const char* path) {
  return ReadFails(Watched(AT_FDCWD, path)) ? nullptr : REAL(opendir)(path);
}

ssize_t read(int file, void* to, size_t bytes) {
  return ReadFails(Watched(file)) ? -1 : REAL(read)(file, to, bytes);
}

ssize_t pread(int file, void* to, size_t bytes, off_t offset) {
  return ReadFails(Watched(file)) ? -1 : REAL(pread)(file, to, bytes, offset);
}

size_t fread_unlocked(void* to, size_t size, size_t count, FILE* stream) {
  if (ReadFails(Watched(fileno(stream)))) return 0;
  return REAL(fread_unlocked)(to, size, count, stream);
}

ssize_t write(int file, const void* from, size_t bytes) {
  return WriteFile(file, bytes, [&](size_t count) { return REAL(write)(file, from, count); });
}

ssize_t pwrite(int file, const void* from, size_t bytes, off_t offset) {
  return WriteFile(
      file, bytes, [&](size_t count) { return REAL(pwrite)(file, from, count, offset); }, offset);
}

ssize_t writev(int file, const iovec* parts, int count) {
  return WriteFile(file, 0, [&](size_t) { return REAL(writev)(file, parts, count); });
}

ssize_t sendfile(int to, int from, off_t* offset, size_t bytes) noexcept {
  return WriteFile(to, 0, [&](size_t) { return REAL(sendfile)(to, from, offset, bytes); });
}

int ftruncate(int file, off_t size) noexcept {
  return ResizeFile(file, [&] { return REAL(ftruncate)(file, size); });
}

int posix_fallocate(int file, off_t offset, off_t bytes) {
  const auto allocate = [&] { return errno = REAL(posix_fallocate)(file, offset, bytes); };
  return ResizeFile(file, allocate) == 0 ? 0 : errno;
}

int fsync(int file) { return SyncFile(file); }

int fdatasync(int file) { return SyncFile(file); }

int mkdir(const char* path, mode_t mode) noexcept {
  return ChangeName("mkdir", Watched(AT_FDCWD, path), "", [&] { return REAL(mkdir)(path, mode); });
}

char* mkdtemp(char* path) noexcept {
  Call call("mkdir", Watched(AT_FDCWD, path), Effect::kNeedsSpace);
  if (call.Fails() || REAL(mkdtemp)(path) == nullptr) return nullptr;
  call.set_path(Watched(AT_FDCWD, path));
  call.Record("mkdir");
  return path;
}

int rename(const char* from, const char* to) noexcept {
  return ChangeName("rename", Watched(AT_FDCWD, to), Watched(AT_FDCWD, from),
                    [&] { return REAL(rename)(from, to); });
}

int link(const char* from, const char* to) noexcept {
  return ChangeName("link", Watched(AT_FDCWD, to), Watched(AT_FDCWD, from),
                    [&] { return REAL(link)(from, to); });
}

int unlink(const char* path) noexcept {
  return RemoveName(AT_FDCWD, path, [&] { return REAL(unlink)(path); });
}

int unlinkat(int folder, const char* path, int flags) noexcept {
  return RemoveName(folder, path, [&] { return REAL(unlinkat)(folder, path, flags); });
}

int rmdir(const char* path) noexcept {
  return RemoveName(AT_FDCWD, path, [&] { return REAL(rmdir)(path); });
}

int remove(const char* path) noexcept {
  return RemoveName(AT_FDCWD, path, [&] { return REAL(remove)(path); });
}

// RocksDB rests for a second after each failure in the background, which only slows the tests.
int usleep(useconds_t micros) { return REAL(usleep)(std::min<useconds_t>(micros, 10'000)); }

}  // extern "C"
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
