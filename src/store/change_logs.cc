#include "store/change_logs.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/coding.h"

namespace colonnade {
namespace {

constexpr std::string_view kFloorKey;
constexpr size_t kSweepBatchBytes = size_t{64} << 10;

std::string Encode(Position position) {
  std::string bytes;
  AppendBigEndian(bytes, position);
  return bytes;
}

Position Decode(std::string_view bytes) { return ByteReader(bytes).BigEndian(); }

class LoggedKeys final : public ChangeCursor {
 public:
  // With no entries, there are no keys.
  explicit LoggedKeys(std::unique_ptr<StoreCursor> entries) : entries_(std::move(entries)) {}

  std::optional<std::string_view> Next() override {
    while (keys_.done()) {
      const KeyValue* entry = entries_ ? entries_->Next() : nullptr;
      if (entry == nullptr) return std::nullopt;
      keys_ = ByteReader(entry->value);
    }
    return keys_.Sized();
  }

 private:
  std::unique_ptr<StoreCursor> entries_;
  ByteReader keys_{{}};
};

}  // namespace

ChangeLogs::State& ChangeLogs::StateOf(SpaceId log) const {
  if (const auto known = states_.find(log); known != states_.end()) return known->second;
  const bool started = store_.Get(log, kFloorKey).has_value();
  return states_[log] = {.started = started, .quiet_after = opened_at_};
}

bool ChangeLogs::IsStarted(SpaceId log) const {
  const std::lock_guard lock(mutex_);
  return StateOf(log).started;
}

// Notes that something happens to the log at `position`, and returns whether it is started.
bool ChangeLogs::Touch(SpaceId log, Position position) {
  const std::lock_guard lock(mutex_);
  State& state = StateOf(log);
  state.quiet_after = position;
  return state.started;
}

void ChangeLogs::Start(SpaceId log, Position position,
                       const std::function<void(WriteBatch)>& commit) {
  if (Touch(log, position)) return;
  WriteBatch floor;
  floor.Put(log, kFloorKey, Encode(position));
  commit(std::move(floor));
  const std::lock_guard lock(mutex_);
  StateOf(log).started = true;
}

void ChangeLogs::Break(SpaceId log, Position position, WriteSink& commit) {
  if (Touch(log, position)) commit.Put(log, kFloorKey, Encode(position));
}

void ChangeLogs::Append(SpaceId log, Position position, uint32_t piece, std::string_view sized_keys,
                        WriteSink& commit) {
  if (!Touch(log, position)) return;
  std::string key = Encode(position);
  AppendBigEndian(key, piece, sizeof(piece));
  commit.Put(log, key, sized_keys);
}

void ChangeLogs::Stop(SpaceId log) {
  if (!IsStarted(log)) return;
  // The floor goes first: no write may go unrecorded while the log claims to be complete.
  WriteBatch batch;
  batch.Delete(log, kFloorKey);
  store_.Write(batch, Durability::kRelaxed);
  {
    const std::lock_guard lock(mutex_);
    StateOf(log).started = false;
  }
  Sweep(log, store_.TakeSnapshot()->position());
}

void ChangeLogs::Trim(SpaceId log, Position position) {
  while (true) {
    std::optional<std::string> floor = store_.Get(log, kFloorKey);
    if (!floor || Decode(*floor) >= position) break;
    WriteBatch batch;
    batch.Expect(log, std::string(kFloorKey), std::move(floor));
    batch.Put(log, kFloorKey, Encode(position));
    if (store_.Write(batch, Durability::kRelaxed)) break;
  }
  Sweep(log, position);
}

void ChangeLogs::Sweep(SpaceId log, Position through) {
  std::unique_lock lock(mutex_);
  const Position from = StateOf(log).swept_below;
  lock.unlock();
  if (from > through) return;

  const auto entries = store_.Scan(log, {Encode(from), Encode(through + 1)});
  for (const KeyValue* entry = entries->Next(); entry != nullptr;) {
    WriteBatch batch;
    for (; entry != nullptr && batch.write_bytes() < kSweepBatchBytes; entry = entries->Next()) {
      batch.Delete(log, entry->key);
    }
    store_.Write(batch, Durability::kRelaxed);
  }
  lock.lock();
  StateOf(log).swept_below = through + 1;
}

std::unique_ptr<ChangeCursor> ChangeLogs::Changes(SpaceId log, Position from,
                                                  const Snapshot& to) const {
  if (from > to.position()) return nullptr;
  {
    const std::lock_guard lock(mutex_);
    const State& state = StateOf(log);
    if (state.started && state.quiet_after <= from) return std::make_unique<LoggedKeys>(nullptr);
  }
  const std::optional<std::string> floor = store_.Get(log, kFloorKey, &to);
  if (!floor || Decode(*floor) > from) return nullptr;
  return std::make_unique<LoggedKeys>(store_.Scan(log, {Encode(from + 1), {}}, &to));
}

void ChangeLogs::Forget(SpaceId log) {
  const std::lock_guard lock(mutex_);
  states_.erase(log);
}

}  // namespace colonnade
