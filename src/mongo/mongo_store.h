#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/resources.h"
#include "store/store.h"

namespace colonnade {

struct OpenedMongoStore {
  std::unique_ptr<Store> store;
  std::string storage;
};

// Joins the store in the MongoDB database that `url` names. The first to do so makes it, and is
// asked for `storage`: where the files go that the store's entries name. `resources` must outlive
// it. Throws kNotFound, kInvalid, kDenied, kUnsupported or kIo.
OpenedMongoStore OpenMongoStore(const std::string& url, const std::function<std::string()>& storage,
                                Resources& resources);

}  // namespace colonnade
