#include "maintenance/backup/format.h"

#include <algorithm>
#include <map>

#include "base/checksum.h"
#include "base/coding.h"
#include "maintenance/backup/folders.h"

namespace colonnade::maintenance {
namespace {

// The largest block that LZ4 takes. A chunk has one entry at least, and none comes near this.
constexpr uint64_t kMaxChunkBytes = 0x7E00'0000;

void AppendChunks(std::string& out, const std::vector<ChunkRef>& chunks) {
  AppendVarint(out, chunks.size());
  for (const ChunkRef& chunk : chunks) {
    AppendRaw(out, chunk.hash);
    AppendVarint(out, chunk.bytes);
  }
}

std::vector<ChunkRef> ReadChunks(ByteReader& in) {
  std::vector<ChunkRef> chunks;
  for (uint64_t left = in.Varint(); left > 0; --left) {
    chunks.push_back({in.Raw<decltype(ChunkRef::hash)>(), in.Varint()});
  }
  return chunks;
}

Contents ReadContents(ByteReader& in) {
  Contents contents{.time = in.Varint(), .source = std::string(in.Sized())};
  for (uint64_t left = in.Varint(); left > 0; --left) {
    contents.warehouse_names.emplace_back(in.Sized());
  }
  for (uint64_t left = in.Varint(); left > 0; --left) {
    contents.spaces.push_back({static_cast<SpaceId>(in.Varint()), ReadChunks(in)});
  }
  for (uint64_t left = in.Varint(); left > 0; --left) {
    contents.files.push_back({std::string(in.Sized()), static_cast<FileCopy::Kind>(in.Byte()),
                              in.Varint(), std::string(in.Sized()), ReadChunks(in)});
  }
  return contents;
}

// Whether a restore would write each file once, within the database folder and through no link.
bool StayInside(const std::vector<FileCopy>& files) {
  std::map<std::string_view, FileCopy::Kind> seen;
  return std::ranges::all_of(files, [&](const FileCopy& file) {
    const std::string_view path = file.path;
    const size_t slash = path.rfind('/');
    if (slash == std::string_view::npos) {
      if (!IsBackedUpName(path)) return false;
    } else {
      const auto parent = seen.find(path.substr(0, slash));
      const std::string_view name = path.substr(slash + 1);
      if (parent == seen.end() || parent->second != FileCopy::Kind::kFolder || name.empty() ||
          name == "." || name == ".." || name.find('\0') != std::string_view::npos) {
        return false;
      }
    }
    return file.kind <= FileCopy::Kind::kLink && seen.emplace(path, file.kind).second;
  });
}

}  // namespace

bool IsBackedUpName(std::string_view name) {
  return std::ranges::count(kImmutableFolders, name) + std::ranges::count(kLooseFiles, name) > 0;
}

std::string Contents::Encode() const {
  std::string out;
  AppendVarint(out, kBackupFormat);
  AppendVarint(out, time);
  AppendSized(out, source);
  AppendVarint(out, warehouse_names.size());
  for (const std::string& name : warehouse_names) AppendSized(out, name);
  AppendVarint(out, spaces.size());
  for (const SpaceCopy& copy : spaces) {
    AppendVarint(out, copy.space);
    AppendChunks(out, copy.chunks);
  }
  AppendVarint(out, files.size());
  for (const FileCopy& file : files) {
    AppendSized(out, file.path);
    out.push_back(static_cast<char>(file.kind));
    AppendVarint(out, file.permissions);
    AppendSized(out, file.link_target);
    AppendChunks(out, file.chunks);
  }
  AppendRaw(out, Checksum(out));
  return out;
}

Contents Contents::Decode(std::string_view bytes, std::string_view name) {
  const auto require = [&](bool holds) {
    if (!holds) Fail(ErrorCode::kDamaged, "{} is damaged", name);
  };
  require(bytes.size() > sizeof(uint64_t));
  const std::string_view body = bytes.substr(0, bytes.size() - sizeof(uint64_t));
  require(Checksum(body) == ByteReader(bytes.substr(body.size())).Raw<uint64_t>());
  ByteReader in(body);
  RequireKnownFormat(in.Varint(), name);
  Contents contents = ReadContents(in);
  require(in.done() && contents.time < INT64_MAX && StayInside(contents.files));
  for (const ChunkRef& chunk : contents.AllChunks()) require(chunk.bytes <= kMaxChunkBytes);
  return contents;
}

std::vector<ChunkRef> Contents::AllChunks() const {
  std::vector<ChunkRef> all;
  for (const SpaceCopy& copy : spaces) std::ranges::copy(copy.chunks, std::back_inserter(all));
  for (const FileCopy& copy : files) std::ranges::copy(copy.chunks, std::back_inserter(all));
  return all;
}

std::optional<std::filesystem::path> Contents::InWarehouse(const std::string& location) const {
  for (const std::string& warehouse : warehouse_names) {
    if (auto inner = Within(location, warehouse)) return inner;
  }
  return std::nullopt;
}

uint64_t BytesOf(const std::vector<ChunkRef>& chunks) {
  uint64_t bytes = 0;
  for (const ChunkRef& chunk : chunks) bytes += chunk.bytes;
  return bytes;
}

void RequireKnownFormat(uint64_t format, std::string_view name) {
  if (format <= kBackupFormat) return;
  Fail(ErrorCode::kUnsupported,
       "{} has format {}, and this program reads up to format {}. Use a newer Colonnade", name,
       format, kBackupFormat);
}

}  // namespace colonnade::maintenance
