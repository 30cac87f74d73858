#pragma once

#include <filesystem>

#include "net/descriptor.h"

namespace colonnade::maintenance {

// An empty folder that gets a whole database, or none. The database is put together in
// FOLDER/tmp/restoring, and its store moves up last. Until then the folder has a `tmp` and no
// `store`, and so cannot be opened.
class RestoreTarget {
 public:
  // Takes a folder that is missing, is empty, or has only what an unfinished restore left. Throws
  // kAlreadyExists for any other, and kConflict if another restore has it.
  explicit RestoreTarget(std::filesystem::path folder);
  // Unless it was published, leaves the folder empty, or missing if it was.
  ~RestoreTarget();
  RestoreTarget(const RestoreTarget&) = delete;
  RestoreTarget& operator=(const RestoreTarget&) = delete;

  const std::filesystem::path& draft() const { return draft_; }
  // The draft must be closed, and its files synced.
  void Publish() const;

 private:
  bool HasOnlyLeftovers() const;
  void Clear() const;

  const std::filesystem::path folder_;
  const std::filesystem::path draft_ = folder_ / "tmp" / "restoring";
  bool was_missing_ = false;
  net::Descriptor lock_;
};

}  // namespace colonnade::maintenance
