#pragma once

// HQL and the HBase shell read and print times in their user's zone, wherever they run.

#include <string>

#include "hql/parse/times.h"

namespace colonnade::remote {

// What $TZ or the system's setting names. Empty if neither names anything.
std::string OwnZoneName();

// The zone of a client whose OwnZoneName is `name`. Throws kUnsupported if it is unknown here.
hql::Zone ZoneNamed(const std::string& name);

}  // namespace colonnade::remote
