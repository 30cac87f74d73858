#include "tablespace/rest/replicas.h"

#include <algorithm>

#include "service/repeating.h"
#include "tablespace/versions/placement.h"

namespace colonnade::tablespace {
namespace {

constexpr std::chrono::milliseconds kReplicaRound(1000);

}  // namespace

Replicas::Replicas(Peers& peers, Tablespaces& tablespaces, const Log& log)
    : peers_(peers),
      tablespaces_(tablespaces),
      log_(log),
      calls_(peers.secret()),
      nodes_(std::make_shared<std::vector<std::string>>()) {
  ListNodes();
  lister_ = Repeating(kReplicaRound, log_, "nodes_not_listed", [this] { ListNodes(); });
}

Replicas::~Replicas() {
  try {
    peers_.Announce("");
  } catch (const Error&) {
    // The lease ends.
  }
}

void Replicas::Join(const std::string& address) {
  {
    const std::scoped_lock lock(mutex_);
    address_ = address;
  }
  peers_.Announce(address);
  ListNodes();
  fetcher_ =
      Repeating(kReplicaRound, log_, "replica_not_fetched", [this] { FetchOwnPartitions(); });
}

std::string Replicas::address() const {
  const std::scoped_lock lock(mutex_);
  return address_;
}

std::shared_ptr<const std::vector<std::string>> Replicas::nodes() const {
  const std::scoped_lock lock(mutex_);
  return nodes_;
}

void Replicas::ListNodes() {
  const std::scoped_lock turn(listing_mutex_);
  auto listed = std::make_shared<const std::vector<std::string>>(peers_.Addresses());
  calls_.KeepOnly(*listed);
  const std::scoped_lock lock(mutex_);
  nodes_ = std::move(listed);
}

// A list from before the deploy may lack a node that it used, and this one would take its place.
std::shared_ptr<const std::vector<std::string>> Replicas::NodesSince(const VersionRecord& version) {
  if (const std::scoped_lock lock(mutex_); version.number <= listed_since_) return nodes_;
  try {
    ListNodes();
  } catch (const Error&) {
    // The old list will do, and the lister reports why.
  }
  const std::scoped_lock lock(mutex_);
  listed_since_ = std::max(listed_since_, version.number);
  return nodes_;
}

std::vector<std::string> Replicas::RouteTo(const VersionRecord& version, int shard) {
  std::vector<std::string> holders = HoldersOf(version, shard, *NodesSince(version));
  if (holders.empty() || std::ranges::count(holders, address()) > 0) return {};
  std::ranges::rotate(holders, holders.begin() + static_cast<ptrdiff_t>(turns_++ % holders.size()));
  std::ranges::stable_partition(holders, [&](const auto& node) { return !calls_.IsSuspect(node); });
  return holders;
}

void Replicas::FetchOwnPartitions() {
  const std::string own = address();
  std::exception_ptr failure;
  for (const VersionPtr& version : tablespaces_.Served(Access())) {
    const OpenVersionPtr served = tablespaces_.Find(version->record.tablespace, Access());
    if (!served) continue;
    const auto live = NodesSince(served->record());
    // After an outage of MongoDB, every lease may seem to have ended.
    if (std::ranges::count(*live, own) == 0) return;
    for (const auto& [shard, bytes] : served->record().file_bytes) {
      try {
        const bool is_own = std::ranges::count(HoldersOf(served->record(), shard, *live), own) > 0;
        is_own ? void(served->ReaderOf(shard)) : served->LetGoOf(shard);
      } catch (const Error&) {
        failure = std::current_exception();
      }
    }
  }
  tablespaces_.RemoveOldStrays();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace colonnade::tablespace
