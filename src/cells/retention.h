#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "cells/newest.h"
#include "cells/row_format.h"
#include "cells/schema.h"

namespace colonnade {

inline constexpr int64_t kNanosPerSecond = 1'000'000'000;

// A family's schema, with the arithmetic of its times.
struct Family : FamilySchema {
  // Turns a timestamp into an entry's time, and back.
  int64_t Flip(int64_t time) const { return oldest_first ? ~time : time; }

  // Whether every version in a plain run is visible, and lies at its own timestamp.
  bool timeless() const { return ttl_seconds == 0 && !oldest_first; }

  // The first clock times at which the family's TTL, and the cell's own, hide a version.
  int64_t FamilyExpiry(const Entry& entry) const {
    return ExpiryAfter(entry, ttl_seconds, kNanosPerSecond);
  }
  int64_t OwnExpiry(const Entry& entry) const {
    return ExpiryAfter(entry, entry.ttl_millis, 1'000'000);
  }

  int64_t nanos_per_tick = 1;

 private:
  int64_t ExpiryAfter(const Entry& entry, int64_t ttl, int64_t nanos_per_ttl) const {
    if (ttl == 0) return NewestCursor::kNever;
    using Wide = __int128;
    const Wide expiry = (Wide{Flip(entry.time)} + 1) * nanos_per_tick + Wide{ttl} * nanos_per_ttl;
    return static_cast<int64_t>(
        std::clamp<Wide>(expiry, std::numeric_limits<int64_t>::min(), NewestCursor::kNever));
  }
};

// Indexed by family id. Family 0 has no name, and holds row delete markers in the first group.
inline std::vector<Family> FamiliesOf(const TableSchema& schema) {
  std::vector<Family> families(1);
  for (const FamilySchema& family : schema.families) {
    families.push_back({family, NanosPer(schema.time_unit)});
  }
  return families;
}

// Judges the expiry of a row's versions, which it must be shown in order, without markers.
//
// A dead version can never be seen again, so whether it is still stored must change no result.
// Hence writes remove dead versions before counting or promoting others, and a version among the
// first min_versions keeps its place even when its own TTL hides it.
class ExpiryJudge {
 public:
  struct Verdict {
    int64_t expires_at;
    bool expired;
    bool dead;
    bool starts_column;
  };

  explicit ExpiryJudge(int64_t now) : now_(now) {}

  void Restart() { family_ = 0; }

  Verdict Judge(const Entry& entry, const Family& family) {
    const bool starts_column = EnterColumn(entry);
    const bool spared = !entry.is_deleted() && undeleted_++ < family.min_versions;
    int64_t expires_at = family.OwnExpiry(entry);
    if (!spared) expires_at = std::min(expires_at, family.FamilyExpiry(entry));
    const bool expired = expires_at <= now_;
    return {expires_at, expired, expired && !spared, starts_column};
  }

  // Whether all the versions after `entry`, the last one judged, are dead.
  bool RestAreDead(const Entry& entry, const Family& family) const {
    return !family.oldest_first && undeleted_ >= family.min_versions &&
           family.FamilyExpiry(entry) <= now_;
  }

 private:
  bool EnterColumn(const Entry& entry) {
    const bool unlisted = entry.column == kUnlisted;
    if (entry.family == family_ && entry.column == column_ &&
        (!unlisted || entry.qualifier == qualifier_)) {
      return false;
    }
    family_ = entry.family;
    column_ = entry.column;
    if (unlisted) qualifier_ = entry.qualifier;
    undeleted_ = 0;
    return true;
  }

  int64_t now_;
  uint32_t family_ = 0;
  uint32_t column_ = kUnlisted;
  std::string qualifier_;
  uint64_t undeleted_ = 0;
};

}  // namespace colonnade
