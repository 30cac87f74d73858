#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/access.h"

namespace colonnade {

// Held, for objects of any type.
class HeldObjects {
 public:
  // `kind` names them in messages, and must outlive this.
  HeldObjects(std::string_view kind, size_t max_count, std::chrono::seconds max_idle)
      : kind_(kind), max_count_(max_count), max_idle_(max_idle) {}

  void Remove(const std::string& id);
  // Removes those that have been idle too long. They could no longer be found anyway.
  void Expire();

 protected:
  std::string AddObject(std::shared_ptr<void> object, const Access& owner);
  // With no `owner`, whoever knows the id may have it.
  std::shared_ptr<void> FindObject(const std::string& id, const Access* owner, bool remove);
  std::shared_ptr<void> RequireObject(const std::string& id, const Access& owner, bool remove);

 private:
  using Time = std::chrono::steady_clock::time_point;

  struct Entry {
    bool in_use() const { return object.use_count() > 1; }

    std::shared_ptr<void> object;
    Access owner;
    Time used_at;
  };
  using Entries = std::unordered_map<std::string, Entry>;

  Entries::iterator LeastDeserving();

  const std::string_view kind_;
  const size_t max_count_;
  const std::chrono::seconds max_idle_;
  std::mutex mutex_;
  Entries entries_;  // Guarded by mutex_.
};

// What clients leave with the server between requests, under ids that cannot be guessed. An object
// is idle while nothing else points to it. Thread-safe.
template <typename T>
class Held : public HeldObjects {
 public:
  using HeldObjects::HeldObjects;

  // Returns its id. At the limit, the user who has the most loses the one that has been idle
  // longest. Throws kLimit if none is idle.
  std::string Add(std::shared_ptr<T> object, const Access& owner) {
    return AddObject(std::move(object), owner);
  }

  // These throw kNotFound unless `owner` is the same user, with the same rights. Take also removes
  // it.
  std::shared_ptr<T> Require(const std::string& id, const Access& owner) {
    return std::static_pointer_cast<T>(RequireObject(id, owner, /*remove=*/false));
  }
  std::shared_ptr<T> Take(const std::string& id, const Access& owner) {
    return std::static_pointer_cast<T>(RequireObject(id, owner, /*remove=*/true));
  }

  // For an id that is itself the proof of ownership. Returns nullptr if there is none.
  std::shared_ptr<T> Find(const std::string& id) {
    return std::static_pointer_cast<T>(FindObject(id, nullptr, /*remove=*/false));
  }
};

}  // namespace colonnade
