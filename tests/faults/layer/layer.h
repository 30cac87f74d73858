#pragma once

// A library for LD_PRELOAD that lies between a program and one folder, $FAULTY_FOLDER. It fails the
// call that a test chooses, or kills the program there, and keeps a journal of each change and
// sync. ../faulty_disk.py drives it, and works out from the journal what a power cut would leave.

#include <dlfcn.h>

#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

// The definition of a function that ours hides.
#define REAL(name)                                                                         \
  ([] {                                                                                    \
    static const auto real = reinterpret_cast<decltype(&::name)>(dlsym(RTLD_NEXT, #name)); \
    return real;                                                                           \
  }())

namespace faulty_layer {

enum class Effect : uint8_t { kReads, kFreesSpace, kNeedsSpace };

// These give the path from the watched folder's parent, or "" for what is not watched.
std::string Watched(int folder_descriptor, const char* path);
std::string Watched(int descriptor);

// One call on `path`, which does nothing if that is empty. Calls take turns, so the journal has
// their true order.
class Call {
 public:
  Call(std::string_view name, std::string path, Effect effect);

  bool watched() const { return !path_.empty(); }
  void set_path(std::string path) { path_ = std::move(path); }
  // Whether the call must fail, in which case errno is set. It may kill the process instead.
  bool Fails();
  // Likewise for a write, which may be cut short instead. The next call then meets the fault.
  bool Fails(size_t& bytes);

  // Adds to the journal. Keeps errno.
  void Record(std::string_view event, std::string_view argument = {},
              std::string_view bytes = {}) const;
  // Records the bytes before `end`, or if that is negative, before the file's position.
  void RecordWrite(int descriptor, int64_t count, int64_t end = -1) const;
  void RecordSize(int descriptor) const;

 private:
  bool IsChosen() const;
  bool Strike();

  const std::string_view name_;
  std::string path_;
  const Effect effect_;
  std::unique_lock<std::mutex> turn_;
};

}  // namespace faulty_layer
