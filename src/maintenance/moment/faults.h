#pragma once

// Tests of a database's files, which both a check and a backup make. They trust nothing that an
// earlier read has checked.

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "maintenance/moment/moment.h"

namespace colonnade::maintenance {

// Calls `read`, and returns the message of any Error that it throws, except for kCancelled.
std::optional<std::string> FaultIn(const std::function<void()>& read);
// Likewise, but only for those that Moment::IsFaultOfData accepts.
std::optional<std::string> FaultIn(const Moment& moment, const std::function<void()>& read);

struct SegmentFault {
  std::string message;
  bool only_in_index = false;  // Its columns and its mask are sound.
};

// Checks a fetched segment's every checksum, its mask, and in a managed table its columns' types.
std::optional<SegmentFault> FindSegmentFault(const Moment& moment, const SqlTable& table,
                                             const Moment::Part& part);

struct CheckedPartition {
  std::shared_ptr<const MappedFile> file;  // Unless there is a fault.
  std::optional<std::string> fault;
};

CheckedPartition CheckPartition(const Moment& moment, const tablespace::Version& version, int shard,
                                const CancelToken& cancel);

struct ServerFileFault {
  std::string label;
  std::string message;
};

// Of the users and the saved queries.
std::vector<ServerFileFault> FindServerFileFaults(Instance& instance);

// Such as "version 6093879296 of tablespace `site`".
std::string LabelOf(const tablespace::Version& version);

}  // namespace colonnade::maintenance
