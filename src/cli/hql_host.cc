#include "cli/hql_host.h"

#include <unistd.h>
#include <zlib.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <utility>

#include "absl/strings/strip.h"
#include "base/error.h"
#include "base/file.h"
#include "cli/terminal.h"

namespace colonnade {
namespace {

namespace fs = std::filesystem;

fs::path LocalPath(std::string_view path) {
  absl::ConsumePrefix(&path, "file://");
  if (path.find("://") != std::string_view::npos || path.find('\0') != std::string_view::npos) {
    Fail(ErrorCode::kUnsupported, "'{}' is not a local file's name", path);
  }
  const char* home = std::getenv("HOME");
  if (home != nullptr && absl::ConsumePrefix(&path, "~/")) return fmt::format("{}/{}", home, path);
  return path;
}

// Written beside its place and renamed, unless it is a pipe, a device or a link.
class LocalOutput final : public hql::OutputFile {
 public:
  explicit LocalOutput(fs::path path) : path_(std::move(path)), file_(nullptr, gzclose) {
    std::error_code ignored;
    const fs::file_status old = fs::symlink_status(path_, ignored);
    if (fs::is_regular_file(old) && ::access(path_.c_str(), W_OK) != 0)
      FailWithErrno("write", path_);
    if (fs::is_regular_file(old) || !fs::exists(old)) {
      draft_ = path_.parent_path() / fmt::format(".colonnade-{}.part", ::getpid());
    }
    // `T` writes without packing.
    const std::string mode =
        fmt::format("wbe{}{}", draft_.empty() ? "" : "x", path_.extension() == ".gz" ? "1" : "T");
    file_.reset(gzopen((draft_.empty() ? path_ : draft_).c_str(), mode.c_str()));
    if (!file_) FailWithErrno("create", path_);
    if (fs::is_regular_file(old)) fs::permissions(draft_, old.permissions(), ignored);
  }

  ~LocalOutput() override {
    if (!draft_.empty()) ::unlink(draft_.c_str());
  }
  LocalOutput(const LocalOutput&) = delete;
  LocalOutput& operator=(const LocalOutput&) = delete;

  void Write(std::string_view bytes) override {
    if (gzfwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) {
      FailWithErrno("write", path_);
    }
  }

  void Commit() override {
    if (gzclose(file_.release()) != Z_OK) FailWithErrno("write", path_);
    if (draft_.empty()) return;
    if (std::rename(draft_.c_str(), path_.c_str()) != 0) FailWithErrno("create", path_);
    draft_.clear();
  }

 private:
  const fs::path path_;
  fs::path draft_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
};

std::string TakeBufferedInput() {
  std::streambuf& input = *std::cin.rdbuf();
  // Once the buffer is known to hold something, in_avail counts only that.
  if (input.sgetc() == EOF) return {};
  std::string bytes(static_cast<size_t>(input.in_avail()), '\0');
  input.sgetn(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  return bytes;
}

}  // namespace

void ProcessHost::Print(std::string_view text) { WriteOutput(text); }

void ProcessHost::Inform(std::string_view text) {
  if (silent_) return;
  if (absl::ConsumeSuffix(&text, "\n")) {
    WriteMessage(text);
  } else {
    std::fputs(VisibleText(text).text.c_str(), stderr);
  }
}

void ProcessHost::Warn(std::string_view message) { WriteMessage(message); }

InputPlace ProcessHost::FindInput(const std::string& path) {
  if (path != "-") return {LocalPath(path), path};
  if (!script_on_input_) return {{}, "standard input", ""};
  return {{}, "the data after the script", TakeBufferedInput()};
}

std::unique_ptr<hql::OutputFile> ProcessHost::CreateOutput(const std::string& path) {
  return std::make_unique<LocalOutput>(LocalPath(path));
}

}  // namespace colonnade
