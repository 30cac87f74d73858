#include "node/shared_files.h"

#include <utility>

#include "base/cancel.h"
#include "base/file.h"
#include "tables/peer_keys.h"

namespace colonnade {

namespace fs = std::filesystem;

SharedFiles::SharedFiles(Store& store, fs::path folder)
    : store_(store),
      folder_(std::move(folder)),
      copy_(store, Store::kRootSpace, peer_keys::kFiles,
            [this](const Snapshot* at) { Place(Stored(at)); }) {}

SharedFiles::Files SharedFiles::Stored(const Snapshot* at) const {
  Files files;
  const auto entries = store_.Scan(Store::kRootSpace, {{kKeyPrefix}, {kKeyPrefix + 1}}, at);
  while (const KeyValue* entry = entries->Next()) files.emplace(entry->key.substr(1), entry->value);
  return files;
}

SharedFiles::Files SharedFiles::InFolder() const {
  Files files;
  const auto add = [&](const fs::path& path) {
    if (path.extension() != ".json" || !fs::exists(path)) return;
    files.emplace(path.lexically_relative(folder_), MappedFile(path).bytes());
  };
  add(folder_ / "users.json");
  std::error_code none_saved;
  for (const fs::path& path : fs::directory_iterator(folder_ / "saved-queries", none_saved)) {
    add(path);
  }
  return files;
}

void SharedFiles::Place(const Files& wanted) const {
  Files placed = InFolder();
  for (const auto& [name, bytes] : wanted) {
    if (const auto old = placed.extract(name); old && old.mapped() == bytes) continue;
    const fs::path draft = folder_ / "shared.new";
    fs::remove(draft);
    WriteSyncedFile(draft, bytes);
    fs::create_directories((folder_ / name).parent_path());
    fs::rename(draft, folder_ / name);
  }
  for (const auto& [name, bytes] : placed) fs::remove(folder_ / name);
}

void SharedFiles::Edit(const std::function<void()>& edit) {
  if (!copy_.is_shared()) return edit();
  const KeptCopy::Turn turn(copy_, CancelToken());
  const Files before = InFolder();
  try {
    edit();
    WriteBatch batch;
    Files after = InFolder();
    for (const auto& [name, bytes] : before) {
      if (!after.contains(name)) batch.Delete(Store::kRootSpace, kKeyPrefix + name);
      if (after.contains(name) && after[name] == bytes) after.erase(name);
    }
    for (const auto& [name, bytes] : after) batch.Put(Store::kRootSpace, kKeyPrefix + name, bytes);
    copy_.Stamp(batch);
    store_.Commit(batch);
    copy_.Committed();
  } catch (const Error&) {
    Place(before);
    throw;
  }
}

}  // namespace colonnade
