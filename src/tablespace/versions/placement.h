#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/cancel.h"
#include "base/coding.h"
#include "store/peers.h"
#include "tablespace/versions/records.h"

namespace colonnade::tablespace {

// Which of the live `nodes` keep a partition. Each node ranks them alike, by a hash of the
// partition and the address, so placement is not stored and a node's loss moves only what it had.
std::vector<std::string> HoldersOf(const VersionRecord& version, int shard,
                                   std::span<const std::string> nodes);

// The first byte of a call between nodes.
enum class PeerCall : char { kFetch = 'F', kQuery = 'Q', kStatus = 'S' };

// Asks a node to copy partitions from the cluster's storage. The reply is empty, or says what
// failed.
struct FetchCall {
  std::string Encode() const;
  static FetchCall Decode(ByteReader in);

  VersionRecord version;  // Only its name and number.
  std::vector<int> shards;
};

// Returns once each live node has its partitions of a version that is in storage. A node that does
// not answer is waited for until its lease ends. Throws kIo if one cannot fetch them.
void WarmReplicas(const Peers& peers, const VersionRecord& version, const CancelToken& cancel);

}  // namespace colonnade::tablespace
