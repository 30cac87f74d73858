#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>

#include "store/kept_copy.h"

namespace colonnade {

// The small files of a server: its users and their saved queries. In a cluster each node's folder
// has copies, and the root space has each under 'F' and its path. Without peers the folder has the
// only copy, and this adds nothing. Thread-safe.
class SharedFiles {
 public:
  static constexpr char kKeyPrefix = 'F';

  SharedFiles(Store& store, std::filesystem::path folder);

  // Brings the folder's files up to date.
  void Refresh() { copy_.Refresh(); }
  // Shares what `edit` does to them, after it has been given the latest.
  void Edit(const std::function<void()>& edit);

 private:
  using Files = std::map<std::string, std::string>;  // By path.

  Files Stored(const Snapshot* at) const;
  Files InFolder() const;
  void Place(const Files& wanted) const;

  Store& store_;
  const std::filesystem::path folder_;
  KeptCopy copy_;
};

}  // namespace colonnade
