#include "service/held.h"

#include <absl/strings/escaping.h>

#include <vector>

#include "base/error.h"
#include "base/random_bytes.h"

// An object may take long to destroy, so each that is removed outlives the lock.

namespace colonnade {
namespace {

bool IsSameOwner(const Access& a, const Access& b) {
  return a.user == b.user && a.grants == b.grants && a.folders == b.folders;
}

}  // namespace

std::string HeldObjects::AddObject(std::shared_ptr<void> object, const Access& owner) {
  constexpr size_t kIdBytes = 16;
  std::string id = absl::BytesToHexString(RandomBytes(kIdBytes));
  Entries::node_type removed;
  const std::scoped_lock lock(mutex_);
  if (entries_.size() >= max_count_) removed = entries_.extract(LeastDeserving());
  entries_.emplace(id, Entry{std::move(object), owner, std::chrono::steady_clock::now()});
  return id;
}

HeldObjects::Entries::iterator HeldObjects::LeastDeserving() {
  std::unordered_map<std::string_view, ptrdiff_t> counts;
  for (const auto& [id, entry] : entries_) ++counts[entry.owner.user];
  const auto least = std::ranges::min_element(entries_, {}, [&](const auto& item) {
    const Entry& entry = item.second;
    return std::tuple(entry.in_use(), -counts[entry.owner.user], entry.used_at);
  });
  if (least == entries_.end() || least->second.in_use()) {
    Fail(ErrorCode::kLimit, "The server is at its limit of {} {}s", max_count_, kind_);
  }
  return least;
}

std::shared_ptr<void> HeldObjects::FindObject(const std::string& id, const Access* owner,
                                              bool remove) {
  const Time now = std::chrono::steady_clock::now();
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(id);
  if (found == entries_.end()) return nullptr;
  Entry& entry = found->second;
  if (owner != nullptr && !IsSameOwner(*owner, entry.owner)) return nullptr;
  if (!entry.in_use() && now - entry.used_at > max_idle_) return nullptr;
  entry.used_at = now;
  std::shared_ptr<void> object = entry.object;
  if (remove) entries_.erase(found);
  return object;
}

std::shared_ptr<void> HeldObjects::RequireObject(const std::string& id, const Access& owner,
                                                 bool remove) {
  std::shared_ptr<void> object = FindObject(id, &owner, remove);
  if (!object) Fail(ErrorCode::kNotFound, "There is no such {}. It may have expired", kind_);
  return object;
}

void HeldObjects::Remove(const std::string& id) {
  Entries::node_type removed;
  const std::scoped_lock lock(mutex_);
  removed = entries_.extract(id);
}

void HeldObjects::Expire() {
  const Time now = std::chrono::steady_clock::now();
  std::vector<Entries::node_type> removed;
  const std::scoped_lock lock(mutex_);
  for (auto next = entries_.begin(); next != entries_.end();) {
    const auto item = next++;
    if (item->second.in_use()) item->second.used_at = now;
    if (now - item->second.used_at > max_idle_) removed.push_back(entries_.extract(item));
  }
}

}  // namespace colonnade
