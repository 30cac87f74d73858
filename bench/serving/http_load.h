#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "pagecounts.h"
#include "tablespace/rest/query_call.h"

namespace colonnade::tablespace {

struct Load {
  std::span<const Ask> asks;
  bool bound = false;  // Whether values go as parameters.
  size_t clients = 0;
  double seconds = 0;
};

// Each client, on a connection of its own, sends the next request when it has the last reply. These
// return the microseconds of every request, and throw if one fails.
std::vector<double> LoadPort(const Load& load, uint16_t port);
// Puts `target` behind the REST API's query endpoint, with a thread for each connection.
std::vector<double> LoadTarget(const Load& load, QueryTarget& target);

}  // namespace colonnade::tablespace
