#include "store/watermark.h"

#include <fcntl.h>
#include <unistd.h>

#include <string>
#include <string_view>

#include "base/checksum.h"
#include "base/coding.h"
#include "base/file.h"

namespace colonnade {
namespace {

constexpr std::string_view kWatermarkFile = "WATERMARK";
constexpr uint64_t kWatermarkVersion = 1;

std::string EncodeWatermark(uint64_t sequence) {
  std::string bytes;
  AppendRaw(bytes, kWatermarkVersion);
  AppendRaw(bytes, sequence);
  AppendRaw(bytes, Checksum(bytes));
  return bytes;
}

}  // namespace

Watermark::Watermark(const std::filesystem::path& store_folder)
    : path_(store_folder / kWatermarkFile) {}

Watermark::~Watermark() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

std::optional<uint64_t> Watermark::Read(const std::filesystem::path& store_folder) try {
  const MappedFile file(store_folder / kWatermarkFile);
  if (file.bytes().size() < 2 * sizeof(uint64_t)) return 0;
  const auto sequence = ByteReader(file.bytes().substr(sizeof(uint64_t))).Raw<uint64_t>();
  return file.bytes().starts_with(EncodeWatermark(sequence)) ? sequence : 0;
} catch (const Error& error) {
  if (error.code() != ErrorCode::kNotFound) throw;
  return std::nullopt;
}

void Watermark::Reset(const std::filesystem::path& store_folder) {
  const std::filesystem::path path = store_folder / kWatermarkFile;
  RemoveFile(path);  // Other links to the old file keep its contents.
  WriteSyncedFile(path, EncodeWatermark(0));
  SyncDirectory(store_folder);
}

void Watermark::Raise(uint64_t sequence) {
  const std::scoped_lock lock(mutex_);
  if (sequence <= sequence_) return;
  if (descriptor_ < 0) descriptor_ = ::open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
  const std::string bytes = EncodeWatermark(sequence);
  if (::pwrite(descriptor_, bytes.data(), bytes.size(), 0) == std::ssize(bytes)) {
    sequence_ = sequence;
  }
}

}  // namespace colonnade
