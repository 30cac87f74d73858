#pragma once

// Store::EstimateSize and SplitKeys, from the index of sampled entries.

#include <string>
#include <vector>

#include "mongo/link.h"
#include "store/store.h"

namespace colonnade::mongo {

SizeEstimate EstimateSpace(const Link& link, SpaceId space);
std::vector<std::string> CutSpace(const Link& link, SpaceId space, size_t parts);

}  // namespace colonnade::mongo
