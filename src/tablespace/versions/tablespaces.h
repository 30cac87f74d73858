#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/access.h"
#include "base/cancel.h"
#include "store/kept_copy.h"
#include "tablespace/versions/version.h"

namespace colonnade {
class Warehouse;
}  // namespace colonnade

namespace colonnade::tablespace {

struct Switch {
  std::string tablespace;
  // With none, the version before the one that is served.
  std::optional<VersionNumber> version;
};

// The tablespaces that are deployed in a database folder. The one that is served of each is also
// attached to the warehouse, as a database of the same name, whose rights are the tablespace's.
// Thread-safe. Each change is atomic and durable, and no query waits for one.
class Tablespaces {
 public:
  // Removes the files of deploys that never finished. The warehouse must outlive this.
  Tablespaces(Warehouse& warehouse, const std::filesystem::path& database_folder);

  // Holds a folder `NUMBER-NAME` for each version.
  const std::filesystem::path& folder() const { return folder_; }

  // nullptr outside a cluster.
  Peers* peers() const;
  // For a node of a cluster. The first copies a partition of a version that may not be published
  // yet. The second removes such copies, if after a long time it still is not.
  void Fetch(const VersionRecord& version, int shard) const;
  void RemoveOldStrays() const;

  // The version that is served, or nullptr. It stays readable for as long as it is held.
  OpenVersionPtr Find(std::string_view name, const Access& access) const;
  // Likewise, but throws kNotFound.
  OpenVersionPtr Require(std::string_view name, const Access& access) const;
  // Any version that is kept. Throws kNotFound.
  OpenVersionPtr Require(std::string_view name, VersionNumber number, const Access& access) const;
  // Those that `access` may read, by name.
  std::vector<VersionPtr> Served(const Access& access) const;
  // Oldest first.
  std::vector<VersionPtr> VersionsOf(std::string_view name, const Access& access) const;

  // Serves kept versions, older or newer, and returns them. Throws kNotFound or kDamaged.
  std::vector<VersionPtr> Rollback(std::span<const Switch> switches, const Access& access);
  // Removes every version. Throws kNotFound.
  void Drop(const std::string& name, const Access& access);

  // After a switch, the served version, the `count` - 1 before it and all newer ones are kept. The
  // setting is stored, so that it holds for deploys without a server too.
  void KeepVersions(size_t count);
  // Applies that rule now, where `access` has the admin right, and returns how many versions went.
  size_t Prune(const Access& access);

 private:
  friend class Deployment;

  using History = std::map<VersionNumber, VersionPtr>;
  struct Entry {
    OpenVersionPtr served;  // nullptr only in a change that drops the tablespace.
    History versions;
  };
  using Entries = std::map<std::string, Entry, std::less<>>;

  // Held throughout a change. It is enough to read entries_.
  struct Turn {
    explicit Turn(Tablespaces& all) : own(all.change_mutex_), peers(all.copy_, CancelToken()) {}

    const std::scoped_lock<std::mutex> own;
    const KeptCopy::Turn peers;
  };

  void Follow(const Snapshot* at);
  VersionNumber NewVersionNumber();
  std::filesystem::path FolderOf(const VersionRecord& version) const;
  // Adds versions whose files are synced, and serves them.
  void Publish(std::span<const OpenVersionPtr> versions);

  // These require the turn.
  const Entry& RequireEntry(const std::string& name) const;
  // Prunes the entries, and stores and serves them. Returns how many versions went.
  size_t Commit(Entries changed);
  void Install(Entries changed);

  void RemoveStrayFolders(std::filesystem::file_time_type made_before) const;

  Warehouse& warehouse_;
  const std::filesystem::path folder_;
  std::mutex change_mutex_;
  mutable KeptCopy copy_;
  Ledger ledger_;  // Guarded by the turn.
  // Those whose commit failed. A crash may yet let it take effect, so their files stay until a
  // later one succeeds. Guarded by the turn.
  std::vector<VersionPtr> doubtful_;
  // Held only to copy or swap a pointer.
  mutable std::shared_mutex mutex_;
  Entries entries_;  // Guarded by mutex_.
};

}  // namespace colonnade::tablespace
