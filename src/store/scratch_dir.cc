#include "store/scratch_dir.h"

#include <cstdlib>
#include <string>

#include "base/file.h"

namespace colonnade {

ScratchDir::ScratchDir(const std::filesystem::path& parent) {
  std::string name = parent / "scratch-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) FailWithErrno("create a folder in", parent);
  path_ = name;
}

ScratchDir::~ScratchDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path ScratchDir::NewFileName() { return path_ / std::to_string(files_++); }

ScratchFile::ScratchFile(ScratchDir& dir) : path_(dir.NewFileName()), out_(path_) {
  if (!out_) FailWithErrno("create", path_);
}

void ScratchFile::Append(std::string_view bytes) {
  out_.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  if (!out_.flush()) FailWithErrno("write", path_);
}

}  // namespace colonnade
