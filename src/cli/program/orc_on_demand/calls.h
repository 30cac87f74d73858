#pragma once

#include "orc_io/orc.h"

namespace colonnade {

// All that other layers call in `orc_io`.
struct OrcCalls {
  decltype(&OpenOrc) open;
  decltype(&NewOrcWriter) new_writer;
};

}  // namespace colonnade
