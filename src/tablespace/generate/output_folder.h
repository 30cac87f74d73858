#pragma once

#include <dirent.h>

#include <filesystem>
#include <memory>
#include <string>

namespace colonnade::tablespace::generate {

// Builds `output/name` out of sight, and puts it in place in one step. It replaces only an empty
// folder or a generated tablespace, and touches nothing else in `output`.
class OutputFolder {
 public:
  // Creates `output` if need be. Throws kAlreadyExists if something else is in the way, kConflict
  // if another process is generating the same tablespace, or kIo.
  OutputFolder(const std::filesystem::path& output, const std::string& name);
  // Removes the draft, or what it has replaced.
  ~OutputFolder();
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;

  const std::filesystem::path& target() const { return target_; }
  // Both exist, and start empty.
  std::filesystem::path draft() const { return work_ / "draft"; }
  std::filesystem::path temp() const { return work_ / "tmp"; }

  void Publish();

 private:
  void CheckTarget() const;

  const std::filesystem::path target_;
  const std::filesystem::path work_;
  // The work folder, open and locked. One that nobody holds was left by a killed process.
  std::unique_ptr<DIR, int (*)(DIR*)> lock_{nullptr, ::closedir};
};

}  // namespace colonnade::tablespace::generate
