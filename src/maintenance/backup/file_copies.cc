#include "maintenance/backup/file_copies.h"

#include <fstream>
#include <map>
#include <string>

#include "base/error.h"
#include "base/file.h"
#include "columns/format.h"
#include "maintenance/backup/folders.h"
#include "s3/urls.h"
#include "store/outside_drafts.h"

namespace colonnade::maintenance {
namespace {

namespace fs = std::filesystem;

constexpr size_t kFilePieceBytes = size_t{1} << 20;

// Not mapped, since its owner may shorten it meanwhile.
std::vector<ChunkRef> CopyLooseFile(const fs::path& path, Chunks& chunks, Job& job) {
  std::ifstream in(path, std::ios::binary);
  if (!in) FailWithErrno("open", path);
  std::vector<ChunkRef> copied;
  std::string piece(kFilePieceBytes, '\0');
  while (in.read(piece.data(), std::ssize(piece)).gcount() > 0) {
    copied.push_back(chunks.Add({piece.data(), static_cast<size_t>(in.gcount())}));
    job.Advance(in.gcount());
  }
  if (in.bad()) FailWithErrno("read", path);
  return copied;
}

}  // namespace

std::vector<ChunkRef> CopyBytes(std::string_view bytes, Chunks& chunks, Job& job) {
  std::vector<ChunkRef> copied(CeilDiv(bytes.size(), kFilePieceBytes));
  job.pool().ForEach(copied.size(), [&](size_t i, size_t /*worker*/) {
    copied[i] = chunks.Add(bytes.substr(i * kFilePieceBytes, kFilePieceBytes));
    job.Advance(copied[i].bytes);
  });
  return copied;
}

LooseFiles::LooseFiles(const fs::path& database_folder, const std::string& storage,
                       const fs::path& temp_dir)
    : temp_dir_(temp_dir) {
  // One of these may be a link to another disk, and is followed.
  for (const std::string_view name : kLooseFiles) {
    if (name == kWarehouseFolder && !storage.empty()) {
      ListObjects(storage);
      continue;
    }
    const fs::path path = fs::weakly_canonical(database_folder / name);
    Hold(path, std::string(name), fs::status(path));
  }
}

void LooseFiles::ListObjects(const std::string& storage) {
  std::map<std::string, FileCopy::Kind> kinds;
  for (const s3::Object& object : s3::Connection().List(s3::WarehouseUrl(storage))) {
    const std::string name = object.url.substr(storage.size() + 1);
    bool fits = s3::IsPlainKey(name);
    for (size_t end = name.find('/'); end != std::string::npos; end = name.find('/', end + 1)) {
      const auto [folder, is_new] = kinds.emplace(name.substr(0, end), FileCopy::Kind::kFolder);
      if (is_new) held_.push_back({{folder->first, folder->second}});
      fits = fits && folder->second == FileCopy::Kind::kFolder;
    }
    if (!fits || !kinds.emplace(name, FileCopy::Kind::kFile).second) {
      Fail(ErrorCode::kInvalid, "No backup was made, because no folder could hold {}. Rename it",
           object.url);
    }
    held_.push_back({{name}, object.url});
    bytes_ += object.bytes;
  }
}

void LooseFiles::Hold(const fs::path& path, const std::string& name,
                      const fs::file_status& status) try {
  FileCopy copy{.path = name, .permissions = static_cast<uint64_t>(status.permissions())};
  if (fs::is_symlink(status)) {
    held_.push_back({{name, FileCopy::Kind::kLink, 0, fs::read_symlink(path)}});
  } else if (fs::is_regular_file(status)) {
    bytes_ += fs::file_size(path);
    held_.push_back({std::move(copy), LinkTo(path)});
  } else if (fs::is_directory(status)) {
    copy.kind = FileCopy::Kind::kFolder;
    held_.push_back({std::move(copy)});
    for (const std::string& inner : NamesIn(path)) {
      if (inner.starts_with(OutsideDrafts::kParentPrefix)) continue;
      Hold(path / inner, name + '/' + inner, fs::symlink_status(path / inner));
    }
  }
} catch (const fs::filesystem_error& error) {
  // What was removed while the folder was listed is left out.
  if (error.code() != std::errc::no_such_file_or_directory) throw;
}

// Where there can be no link, as on another disk or a full one, the file is read where it lies.
fs::path LooseFiles::LinkTo(const fs::path& file) {
  try {
    if (!links_) links_.emplace(temp_dir_);
  } catch (const Error&) {
    return file;
  }
  fs::path link = links_->NewFileName();
  std::error_code error;
  fs::create_hard_link(file, link, error);
  if (error == std::errc::no_such_file_or_directory) throw fs::filesystem_error("", file, error);
  return error ? file : link;
}

std::vector<FileCopy> LooseFiles::Copy(Chunks& chunks, Job& job) const {
  std::vector<FileCopy> copies(held_.size());
  job.pool().ForEach(held_.size(), [&](size_t i, size_t /*worker*/) {
    copies[i] = held_[i].copy;
    const fs::path& source = held_[i].source;
    if (s3::IsUrl(source.native())) {
      ScratchDir scratch(temp_dir_);
      const fs::path download = scratch.NewFileName();
      s3::Download(source, download);
      copies[i].chunks = CopyLooseFile(download, chunks, job);
    } else if (!source.empty()) {
      copies[i].chunks = CopyLooseFile(source, chunks, job);
    }
  });
  return copies;
}

void WriteCopy(const FileCopy& file, const fs::path& path, const Chunks& chunks, Job& job) {
  std::ofstream out(path, std::ios::binary);
  if (!out) FailWithErrno("create", path);
  for (const ChunkRef& chunk : file.chunks) {
    const std::string bytes = chunks.Read(chunk);
    if (!out.write(bytes.data(), std::ssize(bytes))) FailWithErrno("write", path);
    job.Advance(bytes.size());
  }
  out.close();
  if (!out) FailWithErrno("write", path);
}

void PlaceFiles(std::span<const FileCopy> files, const fs::path& folder, const Chunks& chunks,
                Job& job) {
  for (const FileCopy& file : files) {
    if (file.kind == FileCopy::Kind::kFolder) fs::create_directory(folder / file.path);
    if (file.kind == FileCopy::Kind::kLink)
      fs::create_symlink(file.link_target, folder / file.path);
  }
  job.pool().ForEach(files.size(), [&](size_t i, size_t /*worker*/) {
    if (files[i].kind != FileCopy::Kind::kFile) return;
    WriteCopy(files[i], folder / files[i].path, chunks, job);
    SyncFile(folder / files[i].path);
  });
  for (const FileCopy& file : files) {
    const bool is_folder = file.kind == FileCopy::Kind::kFolder;
    if (file.permissions != 0 && file.kind != FileCopy::Kind::kLink) {
      // Their new owner must be able to move and remove them.
      fs::permissions(folder / file.path,
                      (static_cast<fs::perms>(file.permissions) & fs::perms::all) |
                          (is_folder ? fs::perms::owner_all : fs::perms::owner_read));
    }
    if (is_folder) SyncDirectory(folder / file.path);
  }
}

}  // namespace colonnade::maintenance
