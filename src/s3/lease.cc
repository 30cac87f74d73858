#include "s3/lease.h"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <random>

#include "base/error.h"
#include "base/sleep.h"
#include "s3/objects.h"

namespace colonnade::s3 {
namespace {

constexpr std::chrono::seconds kRenewalPeriod(10);
constexpr int64_t kTrustedSeconds = 30;
constexpr std::chrono::nanoseconds kLifetime = std::chrono::minutes(2);

// Unlike the steady clock, this counts the time that the machine was suspended.
int64_t SecondsSinceBoot() {
  timespec now{};
  ::clock_gettime(CLOCK_BOOTTIME, &now);
  return now.tv_sec;
}

std::string RandomName() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}", random(), random(), random());
}

}  // namespace

Lease::Lease(const std::string& folder, std::string_view who)
    : url_(folder + '/' + RandomName()), renewed_at_(SecondsSinceBoot()) {
  Connection().Put(url_, who);
  try {
    RefuseRivals(folder, who);
  } catch (const Error&) {
    Release();
    throw;
  }
  renewer_ = std::jthread(std::bind_front(&Lease::KeepRenewing, this));
}

Lease::~Lease() {
  renewer_ = {};
  Release();
}

void Lease::RefuseRivals(const std::string& folder, std::string_view who) const {
  const std::vector<Object> leases = Connection().List(folder);
  const auto own = std::ranges::find(leases, url_, &Object::url);
  if (own == leases.end()) {
    Fail(ErrorCode::kIo, "S3 does not list {}, which was just written, so it cannot be locked",
         url_);
  }
  for (const Object& lease : leases) {
    if (lease.url == url_) continue;
    if (own->modified_nanos - lease.modified_nanos < kLifetime.count()) {
      Fail(ErrorCode::kConflict,
           "{} is at work, as {} shows. Try again when it has finished or, if it was killed, in "
           "two minutes",
           who, lease.url);
    }
    Connection().Remove(lease.url);
  }
}

void Lease::KeepRenewing(const std::stop_token& stop) {
  while (SleepUnlessStopped(stop, kRenewalPeriod) && IsCurrent()) {
    try {
      const int64_t begun_at = SecondsSinceBoot();
      Connection().Put(url_, "Renewed");
      if (IsCurrent()) renewed_at_ = begun_at;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): Confirm tells if this goes on.
    }
  }
}

bool Lease::IsCurrent() const { return SecondsSinceBoot() - renewed_at_ < kTrustedSeconds; }

void Lease::Confirm() const {
  if (!IsCurrent()) Fail(ErrorCode::kIo, "The lease {} could not be renewed in time", url_);
}

void Lease::Release() const try {
  Connection().Remove(url_);
} catch (const Error&) {  // NOLINT(bugprone-empty-catch): it runs out.
}

}  // namespace colonnade::s3
