#include "remote/host/uploads.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "absl/strings/str_replace.h"
#include "base/error.h"
#include "base/file.h"

namespace colonnade::remote {
namespace {

namespace fs = std::filesystem;

// A service may have a /tmp of its own, or no leave to read the user's home.
bool CanReadInPlace(const FileOffer::Identity& file) {
  struct stat status{};
  return ::stat(file.path.c_str(), &status) == 0 && status.st_dev == file.device &&
         status.st_ino == file.inode && ::access(file.path.c_str(), R_OK) == 0;
}

// Whether `path` leads to something within the folder that it starts from.
bool LeadsInwards(const fs::path& path) {
  return path.has_filename() && path.is_relative() &&
         path.native().find('\0') == std::string::npos &&
         std::ranges::none_of(path,
                              [](const fs::path& part) { return part == ".." || part == "."; });
}

}  // namespace

InputPlace Uploads::Fetch(const std::string& path) {
  const FileOffer offer = channel_.Call(kOfferFile, path);
  // The name is kept, since its ending may tell the format.
  const fs::path name = fs::path(offer.name).filename();
  const fs::path target = folder_.NewFileName() / (LeadsInwards(name) ? name : "data");
  fs::create_directory(target.parent_path());
  client_names_.emplace_back(target, offer.name);
  if (offer.is_folder) client_names_.emplace_back(target / "", fs::path(offer.name) / "");

  if (channel_.connection().from_owner() && offer.identity && CanReadInPlace(*offer.identity)) {
    fs::create_symlink(offer.identity->path, target);
  } else {
    CopyEntries(offer, target);
  }
  return {target, offer.name, offer.read_ahead};
}

std::string Uploads::WithClientNames(const std::string& message) const {
  return absl::StrReplaceAll(message, client_names_);
}

void Uploads::CopyEntries(const FileOffer& offer, const fs::path& target) {
  // What a file takes besides its bytes, so that empty ones count too.
  constexpr uint64_t kBlockBytes = 4096;
  if (!offer.is_folder && offer.entries.size() != 1) FailMalformed();
  uint64_t total = 0;
  for (const FileOffer::Entry& entry : offer.entries) {
    if (offer.is_folder && !LeadsInwards(entry.path)) FailMalformed();
    bytes_.Add(entry.bytes);
    bytes_.Add(kBlockBytes * (1 + std::ranges::count(entry.path, '/')));
    total += entry.bytes;
  }
  if (total > fs::space(folder_.path()).available) {
    Fail(ErrorCode::kLimit, "The server's disk has no room for {}", offer.name);
  }
  if (offer.is_folder) fs::create_directory(target);
  for (size_t i = 0; i < offer.entries.size(); ++i) {
    const fs::path file = offer.is_folder ? target / offer.entries[i].path : target;
    fs::create_directories(file.parent_path());
    Copy(i, offer.entries[i].bytes, file);
  }
}

void Uploads::Copy(uint64_t entry, uint64_t reserved_bytes, const fs::path& target) {
  std::ofstream out(target, std::ios::binary);
  if (!out) FailWithErrno("create", target);
  uint64_t copied = 0;
  for (SharedBytes piece = channel_.Call(kReadFile, entry); !piece.bytes.empty();) {
    copied += piece.bytes.size();
    if (copied > reserved_bytes) bytes_.Add(copied - std::exchange(reserved_bytes, copied));
    // The client reads the next piece while this one is written.
    channel_.Send(kReadFile, entry);
    out.write(piece.bytes.data(), static_cast<std::streamsize>(piece.bytes.size())).flush();
    const int cause = errno;
    piece = channel_.Await(kReadFile);
    errno = cause;
    if (!out) FailWithErrno("store the server's copy of", target);
  }
}

}  // namespace colonnade::remote
