#pragma once

#include <filesystem>
#include <string_view>

namespace colonnade {

// Where one node of a cluster keeps its mirrors, copies of files and temporary files. It has
// nothing that cannot be made again. Each process claims the first of the cluster's folders that
// is free, so one that is started again finds what it had.
class NodeFolder {
 public:
  // Throws kIo.
  explicit NodeFolder(std::string_view cluster_name);
  ~NodeFolder();
  NodeFolder(const NodeFolder&) = delete;
  NodeFolder& operator=(const NodeFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  int lock_ = -1;
};

}  // namespace colonnade
