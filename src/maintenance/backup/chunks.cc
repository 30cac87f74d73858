#include "maintenance/backup/chunks.h"

#include <absl/strings/escaping.h>
#include <fmt/ranges.h>
#include <lz4.h>
#include <openssl/sha.h>

#include <algorithm>
#include <optional>

#include "base/coding.h"
#include "base/file.h"
#include "maintenance/backup/folders.h"

namespace colonnade::maintenance {
namespace {

namespace fs = std::filesystem;

constexpr char kAsItIs = 0;
constexpr char kLz4 = 1;

ChunkRef RefTo(std::string_view bytes) {
  ChunkRef chunk{.bytes = bytes.size()};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), chunk.hash.data());
  return chunk;
}

std::string Pack(std::string_view bytes) {
  std::string stored(1 + bytes.size(), kLz4);
  const auto size = static_cast<int>(bytes.size());
  if (const int packed = LZ4_compress_default(bytes.data(), &stored[1], size, size); packed > 0) {
    stored.resize(1 + packed);
    return stored;
  }
  return stored.assign(1, kAsItIs).append(bytes);
}

std::optional<std::string> Unpack(std::string_view stored, uint64_t size) {
  if (stored.starts_with(kAsItIs)) return std::string(stored.substr(1));
  // No block grows more than this, so a wrong size cannot ask for much memory.
  constexpr uint64_t kMaxRatio = 255;
  if (!stored.starts_with(kLz4) || size > stored.size() * kMaxRatio) return std::nullopt;
  std::string bytes(size, '\0');
  const int unpacked = LZ4_decompress_safe(
      stored.data() + 1, bytes.data(), static_cast<int>(stored.size() - 1), static_cast<int>(size));
  return std::cmp_equal(unpacked, size) ? std::optional(std::move(bytes)) : std::nullopt;
}

}  // namespace

fs::path Chunks::FolderOf(uint8_t first_byte) const {
  return folder_ / fmt::format("{:02x}", first_byte);
}

fs::path Chunks::PathOf(const ChunkRef& chunk) const {
  return FolderOf(chunk.hash.front()) / fmt::format("{:02x}", fmt::join(chunk.hash, ""));
}

std::string Chunks::Read(const ChunkRef& chunk) const {
  const fs::path path = PathOf(chunk);
  const std::optional<std::string> stored = ReadWholeFile(path);
  if (!stored) Fail(ErrorCode::kDamaged, "{} is missing", path.string());
  std::optional<std::string> bytes = Unpack(*stored, chunk.bytes);
  if (!bytes || RefTo(*bytes).hash != chunk.hash) {
    Fail(ErrorCode::kDamaged, "{} is damaged", path.string());
  }
  return std::move(*bytes);
}

void Chunks::StartWriting() {
  fs::remove_all(partial_);
  fs::create_directory(partial_);
  fs::create_directory(folder_);
}

ChunkRef Chunks::Add(std::string_view bytes) {
  const ChunkRef chunk = RefTo(bytes);
  const fs::path path = PathOf(chunk);
  if (!used_folders_[chunk.hash.front()]) {
    fs::create_directory(path.parent_path());
    used_folders_[chunk.hash.front()] = true;
  }
  if (const std::optional<std::string> stored = ReadWholeFile(path)) {
    if (Unpack(*stored, bytes.size()) == bytes) return chunk;
    ++replaced_;
  }
  WriteWhole(path, Pack(bytes));
  return chunk;
}

void Chunks::Sync() {
  for (size_t i = 0; i < used_folders_.size(); ++i) {
    if (used_folders_[i]) SyncDirectory(FolderOf(static_cast<uint8_t>(i)));
  }
  SyncDirectory(folder_);
}

void Chunks::WriteWhole(const fs::path& path, std::string_view bytes) {
  const fs::path draft = partial_ / std::to_string(drafts_++);
  WriteSyncedFile(draft, bytes);
  fs::rename(draft, path);
  written_bytes_ += bytes.size();
}

uint64_t Chunks::ShortName(const ChunkRef& chunk) {
  return ByteReader({reinterpret_cast<const char*>(chunk.hash.data()), chunk.hash.size()})
      .BigEndian();
}

uint64_t Chunks::RemoveAllBut(const std::vector<uint64_t>& kept) const {
  uint64_t freed = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder_)) {
    ChunkRef chunk;
    std::string hash;
    if (!absl::HexStringToBytes(entry.path().filename().native(), &hash) ||
        hash.size() != chunk.hash.size()) {
      continue;
    }
    std::ranges::copy(hash, chunk.hash.begin());
    if (std::ranges::binary_search(kept, ShortName(chunk))) continue;
    freed += entry.file_size();
    fs::remove(entry);
  }
  return freed;
}

}  // namespace colonnade::maintenance
