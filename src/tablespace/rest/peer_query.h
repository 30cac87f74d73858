#pragma once

// A query that one node passes on to another. It names its version, so that a switch in between
// cannot mix two.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/access.h"
#include "base/coding.h"
#include "tablespace/rest/query_call.h"
#include "tablespace/versions/records.h"

namespace colonnade::tablespace {

// The user's name and grants, which the first node has checked.
void AppendAccess(std::string& out, const Access& access);
Access ReadAccess(ByteReader& in);

std::string EncodePeerQuery(const Access& access, const VersionRecord& version, const Query& query);

struct PeerQuery {
  // `sql` points into what it reads.
  explicit PeerQuery(ByteReader in);

  Access access;
  std::string tablespace;
  VersionNumber version = 0;
  int shard = 0;
  std::string_view sql;
  std::vector<Parameter> parameters;
};

std::string EncodePeerAnswer(const JsonAnswer& answer);
std::string EncodePeerFailure(const Error& error);
// Throws what the query threw. Returns nothing if the fault was that node's.
std::optional<JsonAnswer> ReadPeerAnswer(std::string_view reply);

}  // namespace colonnade::tablespace
