#include "store/snapshot_loans.h"

#include <utility>

#include "base/error.h"
#include "base/random_bytes.h"
#include "base/sleep.h"

namespace colonnade {

std::string HeldSnapshots::Hold(std::shared_ptr<const Snapshot> snapshot,
                                SnapshotLender::Deadline deadline) {
  constexpr size_t kMaxLoans = 1024;
  const std::scoped_lock lock(mutex_);
  if (loans_.size() >= kMaxLoans) {
    Fail(ErrorCode::kLimit, "{} snapshots are lent already. Try again when one has expired",
         kMaxLoans);
  }
  if (!collector_.joinable()) {
    collector_ = std::jthread([this](const std::stop_token& stop) { EndOverdueLoans(stop); });
  }
  return loans_.emplace(RandomBytes(16), Loan{std::move(snapshot), deadline}).first->first;
}

std::shared_ptr<const Snapshot> HeldSnapshots::Find(std::string_view ticket) {
  const std::scoped_lock lock(mutex_);
  const auto found = loans_.find(ticket);
  return found == loans_.end() ? nullptr : found->second.snapshot;
}

void HeldSnapshots::EndOverdueLoans(const std::stop_token& stop) {
  while (SleepUnlessStopped(stop, std::chrono::seconds(1))) {
    const std::scoped_lock lock(mutex_);
    const auto now = std::chrono::system_clock::now();
    std::erase_if(loans_, [now](const auto& loan) { return loan.second.deadline < now; });
  }
}

}  // namespace colonnade
