#include "mirror/mirror_keeper.h"

#include <algorithm>
#include <chrono>
#include <limits>

namespace colonnade {
namespace {

constexpr std::chrono::milliseconds kRoundInterval(250);
// There a round costs every shard some work, even if nothing has changed.
constexpr std::chrono::milliseconds kRoundIntervalWithPeers(2000);
// After a crash, the changes of this long are applied again.
constexpr std::chrono::seconds kSaveInterval(5);
constexpr size_t kSmallMergeRows = size_t{1} << 16;
constexpr size_t kAnyRows = std::numeric_limits<size_t>::max();

void MergeAllDue(Mirror& mirror, size_t max_rows, const CancelToken& cancel) {
  while (mirror.Merge(max_rows, cancel)) {
  }
}

// Background work only saves readers time. If it fails, as on a full disk, it is tried again, and a
// reader that needs it meets the same error and reports it.
void TryQuietly(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace

MirrorKeeper::MirrorKeeper(bool has_peers) : has_peers_(has_peers) {
  small_work_ = std::thread([this] {
    auto last_save = std::chrono::steady_clock::now();
    Repeat(
        [&](Mirror& mirror) {
          mirror.CatchUp(closing_);
          MergeAllDue(mirror, kSmallMergeRows, closing_);
        },
        [&] {
          if (std::chrono::steady_clock::now() - last_save < kSaveInterval) return;
          last_save = std::chrono::steady_clock::now();
          SaveAndTrim();
        });
  });
  large_merges_ = std::thread(
      [this] { Repeat([&](Mirror& mirror) { mirror.Merge(kAnyRows, closing_); }, [] {}); });
}

MirrorKeeper::~MirrorKeeper() {
  {
    const std::scoped_lock lock(mutex_);
    closing_.Cancel();
  }
  wake_.notify_all();
  small_work_.join();
  large_merges_.join();
  // A series of short-lived processes must not pile up runs.
  for (const auto& mirror : All()) {
    TryQuietly(
        [&] { MergeAllDue(*mirror, mirror->IsFarBehind() ? kAnyRows : kSmallMergeRows, {}); });
    mirror->DiscardIfDamaged();
  }
  TryQuietly([&] { SaveAndTrim(); });
}

void MirrorKeeper::Add(std::map<TableId, std::shared_ptr<Mirror>> mirrors) {
  const std::scoped_lock lock(mutex_);
  mirrors_.merge(mirrors);
}

std::shared_ptr<Mirror> MirrorKeeper::Find(TableId id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = mirrors_.find(id);
  return found == mirrors_.end() ? nullptr : found->second;
}

void MirrorKeeper::Remove(TableId id) {
  const std::shared_ptr<Mirror> mirror = Find(id);
  if (!mirror) return;
  TryQuietly([&] { mirror->Retire(); });  // What it leaves, the next open clears away.
  const std::scoped_lock lock(mutex_);
  mirrors_.erase(id);
  if (!has_peers_ && std::ranges::none_of(mirrors_, [&](const auto& other) {
        return other.second->source() == mirror->source();
      })) {
    mirror->source()->TrackChanges(false);
  }
}

std::vector<std::shared_ptr<Mirror>> MirrorKeeper::All() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::shared_ptr<Mirror>> all;
  for (const auto& [id, mirror] : mirrors_) all.push_back(mirror);
  return all;
}

void MirrorKeeper::Repeat(const std::function<void(Mirror&)>& task,
                          const std::function<void()>& after_round) {
  while (true) {
    {
      std::unique_lock lock(mutex_);
      if (wake_.wait_for(lock, has_peers_ ? kRoundIntervalWithPeers : kRoundInterval,
                         [&] { return closing_.cancelled(); }))
        return;
    }
    const std::shared_lock round(rounds_mutex_);
    for (const auto& mirror : All()) {
      TryQuietly([&] { task(*mirror); });
      mirror->DiscardIfDamaged();
    }
    TryQuietly(after_round);
  }
}

void MirrorKeeper::SaveAndTrim() {
  std::map<std::shared_ptr<WideTable>, std::optional<Position>> needed;
  for (const auto& mirror : All()) {
    TryQuietly([&] { mirror->Save(); });
    std::optional<Position>& earliest = needed[mirror->source()];
    if (const auto position = mirror->NeedsChangesAfter()) {
      earliest = std::min(*position, earliest.value_or(*position));
    }
  }
  if (has_peers_) return;
  for (const auto& [table, earliest] : needed) {
    if (earliest) {
      table->TrimChanges(*earliest);
    } else {
      table->TrackChanges(false);
    }
  }
}

bool MirrorKeeper::DiscardDamaged() {
  bool any = false;
  for (const auto& mirror : All()) any |= mirror->DiscardIfDamaged();
  return any;
}

void MirrorKeeper::Settle(const CancelToken& cancel) {
  const std::scoped_lock rounds(rounds_mutex_);
  for (const auto& mirror : All()) {
    mirror->CatchUp(cancel);
    MergeAllDue(*mirror, kAnyRows, cancel);
  }
  SaveAndTrim();
}

}  // namespace colonnade
