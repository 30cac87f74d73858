#include "mongo/sizes.h"

#include <algorithm>

#include "mongo/entries.h"

namespace colonnade::mongo {
namespace {

// A space with fewer samples is measured instead.
constexpr int64_t kLeastSamples = 32;
constexpr int64_t kMaxMeasured = 4 * kLeastSamples * kEntriesPerSample;
constexpr int64_t kSamplesForTheMean = 256;

int64_t CountSamples(const Link& link, SpaceId space) {
  return link.Run({{"count", kEntries}, {"query", InSpace("s", space)}})["n"].Number();
}

SizeEstimate Measure(const Link& link, const Bson& filter, int64_t limit) {
  const Bson bytes = One("$ifNull", Bson::List({"$n", One("$bsonSize", "$$ROOT")}));
  const Bson sums{{"_id", 0}, {"entries", One("$sum", 1)}, {"bytes", One("$sum", bytes)}};
  const Bson reply = link.Run(
      {{"aggregate", kEntries},
       {"pipeline", Bson::List({One("$match", filter), One("$limit", limit), One("$group", sums)})},
       {"cursor", Bson()}});
  const Value total = reply["cursor"]["firstBatch"]["0"];
  return {static_cast<uint64_t>(total["entries"].Number()),
          static_cast<uint64_t>(total["bytes"].Number())};
}

}  // namespace

SizeEstimate EstimateSpace(const Link& link, SpaceId space) {
  const int64_t samples = CountSamples(link, space);
  if (samples < kLeastSamples) return Measure(link, InSpace("_id", space), kMaxMeasured);
  const SizeEstimate some = Measure(link, InSpace("s", space), kSamplesForTheMean);
  const auto entries = static_cast<uint64_t>(samples * kEntriesPerSample);
  return {entries, entries * some.bytes / std::max<uint64_t>(some.entries, 1)};
}

std::vector<std::string> CutSpace(const Link& link, SpaceId space, size_t parts) {
  std::vector<std::string> cuts;
  if (parts < 2) return cuts;
  const int64_t samples = CountSamples(link, space);
  const int64_t shares = std::min(static_cast<int64_t>(parts), samples);
  std::string from = EntryId(space, "");
  for (int64_t share = 1; share < shares; ++share) {
    const Bson reply =
        link.Run({{"find", kEntries},
                  {"filter", One("s", Bson{{"$gt", from}, {"$lt", EndOfSpace(space)}})},
                  {"projection", One("s", 1)},
                  {"sort", One("s", 1)},
                  {"skip", samples * share / shares - samples * (share - 1) / shares - 1},
                  {"limit", 1}});
    const std::vector<Value> found = Link::Found(reply);
    if (found.empty()) break;
    from = found.front()["s"].Bytes();
    AppendKeyOf(from, cuts.emplace_back());
  }
  return cuts;
}

}  // namespace colonnade::mongo
