#include <arrow/buffer.h>
#include <arrow/filesystem/s3fs.h>
#include <arrow/io/interfaces.h>

#include <algorithm>
#include <cstdlib>

#include "colonnade/error.h"
#include "s3/objects.h"

namespace colonnade::s3 {
namespace {

using arrow::fs::FileInfo;

// Each is one request.
constexpr int64_t kPieceBytes = int64_t{16} << 20;

void Check(const arrow::Status& status) {
  if (!status.ok()) throw Error(ErrorCode::kIo, "S3: " + status.message());
}

template <typename T>
T Checked(arrow::Result<T> result) {
  Check(result.status());
  return std::move(result).ValueUnsafe();
}

std::string FirstSet(std::initializer_list<const char*> variables, const char* otherwise = "") {
  for (const char* name : variables) {
    if (const char* value = std::getenv(name); value != nullptr && *value != '\0') return value;
  }
  return otherwise;
}

arrow::fs::S3Options OptionsOfEnvironment() {
  arrow::fs::S3Options options = arrow::fs::S3Options::Defaults();
  options.region = FirstSet({"AWS_REGION", "AWS_DEFAULT_REGION"}, "us-east-1");
  options.endpoint_override = FirstSet({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"});
  if (options.endpoint_override.starts_with("http://")) options.scheme = "http";
  options.connect_timeout = 10;
  options.request_timeout = 60;
  // A small object then takes one request.
  options.allow_delayed_open = true;
  return options;
}

std::string PathOf(const std::string& url) { return url.substr(kScheme.size()); }

class ArrowObjects final : public Objects {
 public:
  void Put(const std::string& url, std::string_view bytes) override {
    const auto out = Checked(files_->OpenOutputStream(PathOf(url)));
    // In pieces, since each is copied for a thread to send.
    for (; !bytes.empty(); bytes.remove_prefix(std::min<size_t>(kPieceBytes, bytes.size()))) {
      arrow::Status status = out->Write(bytes.substr(0, kPieceBytes));
      if (status.ok() && bytes.size() > kPieceBytes) status = out->Flush();
      // Otherwise closing would make the object of what it has.
      if (!status.ok()) Check(status & out->Abort());
    }
    Check(out->Close());
  }

  bool Read(const std::string& url, const std::function<void(std::string_view)>& take) override {
    const FileInfo info = Checked(files_->GetFileInfo(PathOf(url)));
    if (!info.IsFile()) return false;
    const auto in = Checked(files_->OpenInputFile(info));
    for (int64_t done = 0; done < info.size();) {
      const auto piece = Checked(in->ReadAt(done, kPieceBytes));
      if (piece->size() == 0) Check(arrow::Status::IOError(url, " ends too early"));
      take(std::string_view(*piece));
      done += piece->size();
    }
    return true;
  }

  std::vector<Object> List(const std::string& url) override {
    std::vector<FileInfo> found = {Checked(files_->GetFileInfo(PathOf(url)))};
    if (found.front().IsDirectory()) {
      arrow::fs::FileSelector below;
      below.base_dir = PathOf(url);
      below.allow_not_found = below.recursive = true;
      found = Checked(files_->GetFileInfo(below));
    }
    std::vector<Object> objects;
    for (const FileInfo& info : found) {
      if (!info.IsFile()) continue;
      objects.push_back({std::string(kScheme) + info.path(), static_cast<uint64_t>(info.size()),
                         info.mtime().time_since_epoch().count()});
    }
    std::ranges::sort(objects, {}, &Object::url);
    return objects;
  }

  void Remove(const std::string& url) override {
    const arrow::Status status = files_->DeleteFile(PathOf(url));
    if (!status.ok() && Checked(files_->GetFileInfo(PathOf(url))).IsFile()) Check(status);
  }

 private:
  const std::shared_ptr<arrow::fs::S3FileSystem> files_ =
      Checked(arrow::fs::S3FileSystem::Make(OptionsOfEnvironment()));
};

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" Objects* colonnade_s3_connect() {
  // Unless the user asks for it, the SDK must not look for a cloud's metadata service.
  ::setenv("AWS_EC2_METADATA_DISABLED", "true", /*replace=*/0);
  Check(arrow::fs::EnsureS3Initialized());
  static ArrowObjects objects;
  std::atexit([] { arrow::fs::EnsureS3Finalized().ok(); });
  return &objects;
}

}  // namespace colonnade::s3
