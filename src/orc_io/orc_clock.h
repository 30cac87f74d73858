#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <orc/Reader.hh>
#include <string>

#include "types/calendar.h"
#include "types/time_zone.h"

namespace colonnade {

// Turns the library's reading of one stripe's TIMESTAMPs into Hive's.
class OrcClock {
 public:
  explicit OrcClock(const std::string& writer_zone)
      : names_zone_(!writer_zone.empty()), writer_(TimeZone::Find(writer_zone)) {
    if (!names_zone_) absl::LoadTimeZone("/etc/localtime", &machine_);
  }

  // An instant before 1970 is stored with its seconds rounded toward zero. The library undoes that
  // only after it has changed zones, which is wrong within hours of 1970, so it is asked for none.
  orc::RowReaderOptions Adjusted(orc::RowReaderOptions options) const {
    return writer_ != nullptr ? options.setTimezoneName(writer_->name()) : options;
  }

  int64_t LocalSeconds(int64_t seconds, int64_t nanos) const {
    if (writer_ != nullptr) return seconds + writer_->At(seconds).offset_seconds;
    return names_zone_ ? seconds : InOwnZone(seconds, nanos);
  }

 private:
  // Before Hive 1.2 a file did not say in which zone it was written. Hive then assumes its own
  // zone, as TZ gives it, but the library assumes the machine's.
  int64_t InOwnZone(int64_t seconds, int64_t nanos) const {
    constexpr absl::CivilSecond kUnixEpoch(1970);
    constexpr absl::CivilSecond kOrcEpoch(2015);
    const int64_t rounding = nanos >= kNanosPerMilli ? 1 : 0;
    int64_t instant = absl::ToUnixSeconds(absl::FromCivil(kUnixEpoch + seconds, machine_));
    if (instant < 0) instant += rounding;
    instant += absl::ToInt64Seconds(absl::FromCivil(kOrcEpoch, local_) -
                                    absl::FromCivil(kOrcEpoch, machine_));
    if (instant < 0) instant -= rounding;
    return absl::ToCivilSecond(absl::FromUnixSeconds(instant), local_) - kUnixEpoch;
  }

  bool names_zone_;
  const TimeZone* writer_;
  absl::TimeZone machine_;
  absl::TimeZone local_ = absl::LocalTimeZone();
};

}  // namespace colonnade
