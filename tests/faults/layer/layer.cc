#include "layer.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <utility>

namespace faulty_layer {
namespace {

namespace fs = std::filesystem;

// Shared with the test, through the file $FAULTY_CONTROL.
struct Control {
  int64_t calls;     // Those that could have met the fault.
  int64_t fault_at;  // Counted from 1. With 0 there is no fault.
  int64_t error;     // With 0 the process is killed.
  int64_t lasting;   // Whether later calls fail too.
  int64_t strikes;
  std::array<char, 64> pattern;  // Only a call whose "name path" matches can meet the fault.
};

const char* Setting(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nobody sets any.
  if (value == nullptr) std::abort();
  return value;
}

struct Layer {
  Layer() {
    const int file = REAL(open)(Setting("FAULTY_CONTROL"), O_RDWR | O_CLOEXEC);
    control = static_cast<Control*>(
        mmap(nullptr, sizeof(Control), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
    close(file);
  }

  const fs::path folder = Setting("FAULTY_FOLDER");
  const std::string parent = folder.parent_path();
  const int journal = REAL(open)(Setting("FAULTY_JOURNAL"), O_WRONLY | O_APPEND | O_CLOEXEC);
  Control* control;
  std::mutex turn;
  bool cut_short = false;
};

Layer& TheLayer() {
  static Layer& layer = *new Layer();  // Other threads use it while the program exits.
  return layer;
}

std::string LinkTo(int descriptor) {
  return descriptor == AT_FDCWD ? "/proc/self/cwd" : "/proc/self/fd/" + std::to_string(descriptor);
}

std::string PathOf(int descriptor) {
  std::array<char, 4096> path;
  const ssize_t size = readlink(LinkTo(descriptor).c_str(), path.data(), path.size());
  return {path.data(), size < 0 ? 0 : static_cast<size_t>(size)};
}

std::string FromParent(const std::string& path) {
  const Layer& layer = TheLayer();
  if (path == layer.parent) return ".";
  if (!(path + '/').starts_with(layer.folder.native() + '/')) return "";
  return path.substr(layer.parent.size() + 1);
}

}  // namespace

std::string Watched(int folder_descriptor, const char* path) {
  const fs::path whole = *path == '/' ? path : fs::path(PathOf(folder_descriptor)) / path;
  return FromParent((whole / "").lexically_normal().parent_path());
}

std::string Watched(int descriptor) {
  const std::string path = PathOf(descriptor);
  return path.ends_with(" (deleted)") ? "" : FromParent(path);
}

Call::Call(std::string_view name, std::string path, Effect effect)
    : name_(name), path_(std::move(path)), effect_(effect) {
  if (watched()) turn_ = std::unique_lock(TheLayer().turn);
}

bool Call::IsChosen() const {
  Control& control = *TheLayer().control;
  const Effect least = control.error == EIO      ? Effect::kReads
                       : control.error == ENOSPC ? Effect::kNeedsSpace
                                                 : Effect::kFreesSpace;
  if (!watched() || effect_ < least || control.fault_at == 0 ||
      fnmatch(control.pattern.data(), (std::string(name_) + ' ' + path_).c_str(), 0) != 0) {
    return false;
  }
  ++control.calls;
  return std::exchange(TheLayer().cut_short, false) || control.calls == control.fault_at ||
         (control.lasting != 0 && control.calls > control.fault_at);
}

bool Call::Strike() {
  Control& control = *TheLayer().control;
  ++control.strikes;
  Record("fault", name_);
  if (control.error == 0) kill(getpid(), SIGKILL);
  errno = static_cast<int>(control.error);
  return true;
}

bool Call::Fails() { return IsChosen() && Strike(); }

bool Call::Fails(size_t& bytes) {
  if (!IsChosen()) return false;
  const Control& control = *TheLayer().control;
  if (control.error == EIO || control.calls != control.fault_at || bytes < 2) return Strike();
  bytes /= 2;
  TheLayer().cut_short = true;
  return false;
}

void Call::Record(std::string_view event, std::string_view argument, std::string_view bytes) const {
  if (!watched()) return;
  const int cause = errno;
  std::string record(event);
  record.append("\t").append(path_).append("\t").append(argument).append("\t");
  record.append(std::to_string(bytes.size())).append("\n").append(bytes);
  if (REAL(write)(TheLayer().journal, record.data(), record.size()) != std::ssize(record)) {
    std::abort();
  }
  errno = cause;
}

void Call::RecordWrite(int descriptor, int64_t count, int64_t end) const {
  if (!watched() || count <= 0) return;
  const int64_t offset = (end < 0 ? lseek(descriptor, 0, SEEK_CUR) : end) - count;
  std::string bytes(static_cast<size_t>(count), '\0');
  const int file = REAL(open)(LinkTo(descriptor).c_str(), O_RDONLY | O_CLOEXEC);
  if (REAL(pread)(file, bytes.data(), bytes.size(), offset) != count) std::abort();
  close(file);
  Record("write", std::to_string(offset), bytes);
}

void Call::RecordSize(int descriptor) const {
  if (watched()) Record("resize", std::to_string(fs::file_size(LinkTo(descriptor))));
}

}  // namespace faulty_layer
