#include "cli/program/orc_on_demand/calls.h"

namespace colonnade {

extern "C" const OrcCalls colonnade_orc_calls{OpenOrc, NewOrcWriter};

}  // namespace colonnade
