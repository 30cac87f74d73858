#include "tablespace/versions/placement.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <future>
#include <map>
#include <set>
#include <thread>

#include "base/checksum.h"
#include "net/signed_calls.h"

namespace colonnade::tablespace {
namespace {

constexpr std::chrono::milliseconds kRosterPoll(250);
// Longer than a lease.
constexpr std::chrono::seconds kMaxSilence(20);

}  // namespace

std::vector<std::string> HoldersOf(const VersionRecord& version, int shard,
                                   std::span<const std::string> nodes) {
  std::vector<std::pair<uint64_t, const std::string*>> ranked;
  for (const std::string& node : nodes) {
    ranked.emplace_back(Checksum(fmt::format("{} {} {}", version.tablespace, shard, node)), &node);
  }
  std::ranges::sort(ranked);
  ranked.resize(std::min(ranked.size(), version.replication));
  std::vector<std::string> holders;
  for (const auto& [rank, node] : ranked) holders.push_back(*node);
  return holders;
}

std::string FetchCall::Encode() const {
  std::string out(1, static_cast<char>(PeerCall::kFetch));
  AppendSized(out, version.tablespace);
  AppendVarint(out, version.number);
  for (const int shard : shards) AppendVarint(out, shard);
  return out;
}

FetchCall FetchCall::Decode(ByteReader in) {
  FetchCall call{{.tablespace = std::string(in.Sized()), .number = in.Varint()}};
  while (!in.done()) call.shards.push_back(static_cast<int>(in.Varint()));
  return call;
}

void WarmReplicas(const Peers& peers, const VersionRecord& version, const CancelToken& cancel) {
  net::SignedCalls calls(peers.secret());
  std::set<std::pair<std::string, int>> placed;
  std::optional<std::chrono::steady_clock::time_point> silent_since;
  while (true) {
    std::map<std::string, FetchCall> wanted;
    const std::vector<std::string> nodes = peers.Addresses();
    for (const auto& [shard, bytes] : version.file_bytes) {
      for (const std::string& node : HoldersOf(version, shard, nodes)) {
        if (placed.contains({node, shard})) continue;
        wanted.try_emplace(node, version).first->second.shards.push_back(shard);
      }
    }
    if (wanted.empty()) return;
    std::map<std::string, std::future<std::string>> replies;
    const absl::Cleanup hang_up = [&] { calls.KeepOnly({}); };
    for (const auto& [node, call] : wanted) {
      replies[node] =
          std::async(std::launch::async, &net::SignedCalls::Call, &calls, node, call.Encode());
    }
    for (auto& [node, reply] : replies) {
      while (reply.wait_for(kRosterPoll) == std::future_status::timeout) {
        cancel.ThrowIfCancelled();
        calls.KeepOnly(peers.Addresses());
      }
      std::string failure;
      try {
        failure = reply.get();
      } catch (const Error&) {
        const auto now = std::chrono::steady_clock::now();
        if (!silent_since) silent_since = now;
        if (now > *silent_since + kMaxSilence) throw;
        cancel.ThrowIfCancelled();
        std::this_thread::sleep_for(kRosterPoll);
        continue;
      }
      if (!failure.empty()) Fail(ErrorCode::kIo, "Node {} cannot take its part: {}", node, failure);
      for (const int shard : wanted[node].shards) placed.emplace(node, shard);
    }
  }
}

}  // namespace colonnade::tablespace
