#include "maintenance/moment/job.h"

#include <algorithm>
#include <utility>

#include "cells/table_copy.h"

namespace colonnade::maintenance {

void Job::Begin(std::string stage, uint64_t expected_bytes) {
  stage_ = std::move(stage);
  expected_bytes_ = expected_bytes;
  done_bytes_ = 0;
  Advance(0);
}

void Job::Advance(uint64_t bytes) {
  constexpr std::chrono::milliseconds kReportPeriod(100);
  cancel_.ThrowIfCancelled();
  const auto done = static_cast<double>(done_bytes_ += bytes);
  const std::unique_lock lock(mutex_, std::try_to_lock);
  const auto now = std::chrono::steady_clock::now();
  if (!progress_ || !lock || now < next_report_) return;
  next_report_ = now + kReportPeriod;
  progress_(stage_, expected_bytes_ == 0
                        ? std::nullopt
                        : std::optional(done / static_cast<double>(expected_bytes_)));
}

std::vector<KeyRange> Job::Share(const Store& store, SpaceId space) const {
  constexpr uint64_t kMinShareBytes = uint64_t{4} << 20;
  constexpr uint64_t kSharesPerThread = 4;
  const uint64_t shares = std::min<uint64_t>(store.EstimateSize(space).bytes / kMinShareBytes,
                                             kSharesPerThread * pool_.threads());
  return shares < 2 ? std::vector<KeyRange>(1) : SplitSpace(store, space, shares);
}

}  // namespace colonnade::maintenance
