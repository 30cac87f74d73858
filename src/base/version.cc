#include "base/version.h"

namespace colonnade {

const char* Version() { return VERSION; }

}  // namespace colonnade
