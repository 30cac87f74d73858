#pragma once

#include <memory>
#include <orc/Type.hh>

#include "types/type.h"

namespace colonnade {

// Hive 0.11 wrote decimals with no declared size. They are read with this scale.
inline constexpr int kScaleOfUnsizedDecimal = 18;

// kVoid if no SQL type holds its values. An instant is read as a time in UTC.
Type TypeFromOrc(const orc::Type& type);
// Throws kUnsupported.
std::unique_ptr<orc::Type> TypeInOrc(const Type& type);

}  // namespace colonnade
