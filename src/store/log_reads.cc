#include "store/log_reads.h"

#include <rocksdb/env.h>
#include <rocksdb/file_system.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include "base/coding.h"

namespace colonnade {
namespace {

// A log is read a block at a time. A block holds whole records, each after a header of a checksum
// (4 bytes), a length (2) and a type (1).
constexpr size_t kLogBlockBytes = 32768;
constexpr size_t kLengthOffset = 4;
constexpr size_t kTypeOffset = 6;
constexpr std::array<uint8_t, 6> kRecycledTypes = {5, 6, 7, 8, 11, 131};
constexpr char kUnusedType = 127;

void HideRecycledTypes(std::span<char> block) {
  for (size_t at = 0; at + kTypeOffset < block.size();) {
    char& type = block[at + kTypeOffset];
    if (std::ranges::count(kRecycledTypes, static_cast<uint8_t>(type)) > 0) type = kUnusedType;
    const auto length = ByteReader({&block[at + kLengthOffset], sizeof(uint16_t)}).Raw<uint16_t>();
    at += kTypeOffset + 1 + length;
  }
}

class GuardedLog final : public rocksdb::FSSequentialFileOwnerWrapper {
 public:
  using FSSequentialFileOwnerWrapper::FSSequentialFileOwnerWrapper;

  rocksdb::IOStatus Read(size_t bytes, const rocksdb::IOOptions& options, rocksdb::Slice* result,
                         char* scratch, rocksdb::IODebugContext* debug) override {
    rocksdb::IOStatus status = target()->Read(bytes, options, result, scratch, debug);
    // Whatever reads in other sizes is copying the file.
    by_blocks_ = by_blocks_ && bytes == kLogBlockBytes;
    if (status.ok() && by_blocks_) HideRecycledTypes({scratch, result->size()});
    return status;
  }

 private:
  bool by_blocks_ = true;
};

class LogGuardingFiles final : public rocksdb::FileSystemWrapper {
 public:
  LogGuardingFiles() : FileSystemWrapper(FileSystem::Default()) {}

  const char* Name() const override { return "ColonnadeFiles"; }

  rocksdb::IOStatus NewSequentialFile(const std::string& path, const rocksdb::FileOptions& options,
                                      std::unique_ptr<rocksdb::FSSequentialFile>* file,
                                      rocksdb::IODebugContext* debug) override {
    rocksdb::IOStatus status = target()->NewSequentialFile(path, options, file, debug);
    const std::string name = std::filesystem::path(path).filename();
    if (status.ok() && (name.ends_with(".log") || name.starts_with("MANIFEST-"))) {
      *file = std::make_unique<GuardedLog>(std::move(*file));
    }
    return status;
  }
};

}  // namespace

rocksdb::Env* EnvForDamagedLogs() {
  // Never destroyed, as a store may be closed while the process exits.
  static rocksdb::Env* const env =
      rocksdb::NewCompositeEnv(std::make_shared<LogGuardingFiles>()).release();
  return env;
}

}  // namespace colonnade
