#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "store/store.h"

namespace colonnade {

// Passes calls on to a store, and counts the bytes that are read from each space, and written.
class MeteredStore final : public Store {
 public:
  struct Work {
    size_t total() const {
      size_t bytes = written;
      for (const auto& [space, count] : read) bytes += count;
      return bytes;
    }

    std::map<SpaceId, size_t> read;
    size_t written = 0;  // Outside staged commits.
  };

  explicit MeteredStore(Store& store) : store_(store) {}

  Work WorkOf(const std::function<void()>& action) {
    work_ = {};
    action();
    return work_;
  }

  std::optional<std::string> Get(SpaceId space, std::string_view key,
                                 const Snapshot* snapshot) const override {
    on_get();
    std::optional<std::string> value = store_.Get(space, key, snapshot);
    Count(space, {key, value.value_or("")});
    return value;
  }

  void MultiGet(SpaceId space, std::span<const std::string_view> keys, const Snapshot* snapshot,
                const Found& found) const override {
    store_.MultiGet(space, keys, snapshot, [&](size_t index, std::string_view value) {
      Count(space, {keys[index], value});
      found(index, value);
    });
  }

  std::unique_ptr<StoreCursor> Scan(SpaceId space, const KeyRange& range, const Snapshot* snapshot,
                                    ScanOptions options) const override {
    return std::make_unique<Cursor>(*this, space, store_.Scan(space, range, snapshot, options));
  }

  bool Write(const WriteBatch& batch, Durability durability) override {
    work_.written += batch.write_bytes();
    return store_.Write(batch, durability);
  }

  SpaceId CreateSpace() override { return store_.CreateSpace(); }
  void DropSpace(SpaceId space) override { store_.DropSpace(space); }
  std::vector<SpaceId> ListSpaces() const override { return store_.ListSpaces(); }
  int64_t ReserveTime(int64_t count) override { return store_.ReserveTime(count); }
  std::shared_ptr<const Snapshot> TakeSnapshot() override { return store_.TakeSnapshot(); }
  void Sync() override { store_.Sync(); }
  std::unique_ptr<StagedCommit> Stage() override { return store_.Stage(); }
  void StartLog(SpaceId log) override { store_.StartLog(log); }
  void StopLog(SpaceId log) override { store_.StopLog(log); }
  std::unique_ptr<ChangeCursor> Changes(SpaceId log, Position from,
                                        const Snapshot& to) const override {
    return store_.Changes(log, from, to);
  }
  void TrimLog(SpaceId log, Position position) override { store_.TrimLog(log, position); }
  void SetPruner(SpaceId space, Pruner pruner) override {
    store_.SetPruner(space, std::move(pruner));
  }
  void Compact(SpaceId space) override { store_.Compact(space); }
  void Verify(const CancelToken& cancel) override { store_.Verify(cancel); }
  SizeEstimate EstimateSize(SpaceId space) const override { return store_.EstimateSize(space); }
  std::vector<std::string> SplitKeys(SpaceId space, size_t parts) const override {
    return store_.SplitKeys(space, parts);
  }

  std::function<void()> on_get = [] {};

 private:
  class Cursor final : public StoreCursor {
   public:
    Cursor(const MeteredStore& meter, SpaceId space, std::unique_ptr<StoreCursor> cursor)
        : meter_(meter), space_(space), cursor_(std::move(cursor)) {}

    const KeyValue* Next() override { return Counted(cursor_->Next()); }
    const KeyValue* Seek(std::string_view key) override { return Counted(cursor_->Seek(key)); }

   private:
    const KeyValue* Counted(const KeyValue* entry) const {
      meter_.Count(space_, entry != nullptr ? *entry : KeyValue());
      return entry;
    }

    const MeteredStore& meter_;
    const SpaceId space_;
    const std::unique_ptr<StoreCursor> cursor_;
  };

  void Count(SpaceId space, const KeyValue& entry) const {
    const std::lock_guard lock(mutex_);
    work_.read[space] += entry.key.size() + entry.value.size();
  }

  Store& store_;
  mutable std::mutex mutex_;
  mutable Work work_;
};

}  // namespace colonnade
