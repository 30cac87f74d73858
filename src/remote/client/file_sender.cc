#include "remote/client/file_sender.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <utility>

#include "base/error.h"
#include "base/file.h"
#include "external/load_data.h"

namespace colonnade::remote {
namespace {

namespace fs = std::filesystem;

constexpr size_t kFilePieceBytes = size_t{1} << 20;

}  // namespace

void RefuseUnnamedFile(const std::string& path) {
  Fail(ErrorCode::kDenied, "The server asked for the file '{}', which the statement does not name",
       path);
}

FileSender::FileSender(const Conversation& conversation, Folders folders, Find find)
    : conversation_(conversation), folders_(folders), find_(std::move(find)) {}

void FileSender::Answer(const Frame& request) {
  Channel& channel = conversation_.channel();
  if (request.Is(kOfferFile)) {
    channel.Answer(kOfferFile, request, [&](const std::string& path) { return Offer(path); });
  } else if (request.Is(kReadFile)) {
    channel.Answer(kReadFile, request, [&](uint64_t entry) { return Read(entry); });
  } else {
    request.Reject();
  }
}

FileOffer FileSender::Offer(const std::string& path) {
  entries_.clear();
  open_entry_.reset();
  const InputPlace place = find_(path);
  FileOffer offer{.name = place.name, .read_ahead = place.read_ahead};
  struct stat status{};
  const bool exists = !place.read_ahead && ::stat(place.path.c_str(), &status) == 0;
  if (folders_ == Folders::kForLoadData && !S_ISREG(status.st_mode)) {
    OfferFilesToLoad(place, offer);
  } else if (!place.read_ahead && ::access(place.path.c_str(), R_OK) != 0) {
    FailWithErrno("open", place.name);
  } else if (S_ISDIR(status.st_mode)) {
    offer.is_folder = true;
  } else {
    if (!S_ISREG(status.st_mode)) offer.read_ahead = place.read_ahead.value_or("");
    offer.entries.push_back({"", offer.read_ahead ? 0 : static_cast<uint64_t>(status.st_size)});
    entries_.push_back(place);
  }
  if (exists && !offer.read_ahead && conversation_.through_folder()) {
    std::error_code ignored;
    offer.identity = {fs::canonical(place.path, ignored), status.st_dev, status.st_ino};
  }
  return offer;
}

void FileSender::OfferFilesToLoad(const InputPlace& place, FileOffer& offer) {
  // A pattern is offered as its folder, with only the files that match.
  const fs::path folder = fs::is_directory(place.path) ? place.path : place.path.parent_path();
  offer.name = folder;
  offer.is_folder = true;
  for (const DataFile& file : FindFilesToLoad(place.path, Access())) {
    offer.entries.push_back({fs::path(file.name).lexically_relative(folder), file.bytes});
    entries_.push_back({file.path, file.name});
  }
}

SharedBytes FileSender::Read(uint64_t entry) {
  if (entry != open_entry_) Open(entry);
  piece_.resize(conversation_.channel().PieceBytes(kFilePieceBytes));
  const size_t count = std::fread(piece_.data(), 1, piece_.size(), file_.get());
  // Ctrl-C also ends the program that feeds a pipe, which looks like the end of the data.
  conversation_.cancel().ThrowIfCancelled();
  if (std::ferror(file_.get()) != 0) FailWithErrno("read", entries_[entry].name);
  return {{piece_.data(), count}};
}

void FileSender::Open(uint64_t entry) {
  if (entry >= entries_.size()) FailMalformed();
  open_entry_.reset();
  const InputPlace& place = entries_[entry];
  file_.reset(place.path.empty() ? ::fdopen(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "rb")
                                 : std::fopen(place.path.c_str(), "rbe"));
  if (!file_) FailWithErrno("open", place.name);
  open_entry_ = entry;
}

}  // namespace colonnade::remote
