#include "maintenance/backup/chunks.h"

#include <absl/strings/escaping.h>
#include <fmt/ranges.h>
#include <lz4.h>
#include <openssl/sha.h>

#include <algorithm>
#include <optional>

#include "base/coding.h"
#include "base/error.h"

namespace colonnade::maintenance {
namespace {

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

std::string FileOfChunk(const ChunkRef& chunk) {
  return fmt::format("{}/{:02x}/{:02x}", BackupPlace::kChunks, chunk.hash.front(),
                     fmt::join(chunk.hash, ""));
}

}  // namespace

std::string Chunks::Read(const ChunkRef& chunk) const {
  const std::string file = FileOfChunk(chunk);
  const std::optional<std::string> stored = place_.Read(file);
  if (!stored) Fail(ErrorCode::kDamaged, "{} is missing", place_.NameOf(file));
  std::optional<std::string> bytes = Unpack(*stored, chunk.bytes);
  if (!bytes || RefTo(*bytes).hash != chunk.hash) {
    Fail(ErrorCode::kDamaged, "{} is damaged", place_.NameOf(file));
  }
  return std::move(*bytes);
}

ChunkRef Chunks::Add(std::string_view bytes) {
  const ChunkRef chunk = RefTo(bytes);
  const std::string file = FileOfChunk(chunk);
  if (const std::optional<std::string> stored = place_.Read(file)) {
    place_.Reuse(file);
    if (Unpack(*stored, bytes.size()) == bytes) return chunk;
    ++replaced_;
  }
  WriteWhole(file, Pack(bytes));
  return chunk;
}

void Chunks::WriteWhole(const std::string& file, std::string_view bytes) {
  place_.Write(file, bytes);
  written_bytes_ += bytes.size();
}

uint64_t Chunks::ShortName(const ChunkRef& chunk) {
  return ByteReader({reinterpret_cast<const char*>(chunk.hash.data()), chunk.hash.size()})
      .BigEndian();
}

uint64_t Chunks::RemoveAllBut(const std::vector<uint64_t>& kept) const {
  uint64_t freed = 0;
  place_.List(BackupPlace::kChunks, [&](const std::string& file, uint64_t bytes) {
    ChunkRef chunk;
    std::string hash;
    if (!absl::HexStringToBytes(file.substr(file.rfind('/') + 1), &hash) ||
        hash.size() != chunk.hash.size()) {
      return;
    }
    std::ranges::copy(hash, chunk.hash.begin());
    if (std::ranges::binary_search(kept, ShortName(chunk))) return;
    freed += bytes;
    place_.Remove(file);
  });
  return freed;
}

}  // namespace colonnade::maintenance
